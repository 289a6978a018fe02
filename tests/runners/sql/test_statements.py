import pytest
from hypothesis import given
from hypothesis import strategies as st

from validate_runners.sql.statements import split

POSTGRES = [
    "SELECT ';', 'it''s;', E'\\';', \"a;b\";",
    "DO $x$ BEGIN PERFORM $$;$$; END $x$;",
    "SELECT /* a; /* b; */ c; */ 1 -- d;\n + 2;",
    "SELECT 'C:\\', a$b$ FROM t;",
    "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2);",
    "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END;",
    "BEGIN;",
    "\\set ON_ERROR_STOP off",
]
SQLITE = [
    "CREATE TRIGGER t INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN new.end END; SELECT 2; END;",
    "SELECT [a;b], `c;d`, $x$ /* /* */;",
    "BEGIN;",
]
GAPS = st.sampled_from(["\n", "\n\n-- it's; over\n", "\n/* ; */ ;\n"])


@pytest.mark.parametrize(("dialect", "texts"), [("postgres", POSTGRES), ("sqlite", SQLITE)])
@given(data=st.data())
def test_statements_come_back_whole_with_their_lines(dialect, texts, data):
    script, expected = "", []
    for text in data.draw(st.lists(st.sampled_from(texts))):
        script += data.draw(GAPS)
        expected.append((script.count("\n") + 1, text))
        script += text
    assert [(s.line, s.text) for s in split("a.sql", script, dialect)] == expected


@given(
    st.lists(st.sampled_from([*"'\"$;()\\\n `[", "--", "/*", "*/", "$$", "e", "copy from stdin"]))
)
def test_any_text_ends_and_keeps_its_offsets(pieces):
    script = "".join(pieces)
    for dialect in ("postgres", "sqlite"):
        for statement in split("a.sql", script, dialect):
            assert len(statement.code) == len(statement.text) and statement.text in script


def test_the_rows_of_a_copy_are_data():
    copy, after = split("a.sql", "COPY t FROM stdin;\n1\tit's;\n\\.\nSELECT 1", "postgres")
    assert (copy.rows, after.line, after.text) == ("1\tit's;\n", 4, "SELECT 1")


@pytest.mark.parametrize("opening", ["/* a", "'a", "$$ a"])
def test_what_is_never_closed_reaches_the_database(opening):
    assert opening in "".join(s.text for s in split("a.sql", f"SELECT 1;\n{opening}", "postgres"))
