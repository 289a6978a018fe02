import codecs
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from validate_core.api import Halt, InputError
from validate_plugins.garura.spine_edit import stamped, without_stamps

_TEXTS = ["plain", "'Café – 日本語 🎉'", '"status: in_delivery"', "'version: 7 # no comment'"]
_ENCODINGS = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]


def stamp(text, verdict="validated"):
    return stamped(text.encode(), "spine", "e", verdict).decode()


@st.composite
def spines(draw):
    """A spine, a verdict, and the very bytes that stamping the epic `e` must give."""

    def pick(*options):
        return draw(st.sampled_from(options))

    verdict, version = pick("validated", "fix_required"), draw(st.integers(0, 120))
    is_flow, pad = draw(st.booleans()), pick("", "  ", "    ")
    gap = pick(", ", f" ,\n{pad}   ") if is_flow else f"\n{pad}  "

    new_gap = ", " if is_flow else gap

    def remark():
        return "" if is_flow else pick("", "  # état: in_delivery 🎉", " #version: 1")

    # Each entry as it is before the stamp, and after it.
    status = pick("{}", "'{}'", '"{}"', "&now {}", "!!str {}")
    alias = pick(None, None, "*usual")
    tail, added = remark(), ""
    entries = [("id: e",) * 2, *[(f"{key}: {pick(*_TEXTS)}{remark()}",) * 2 for key in "ab"]]
    verified = pick(None, "false", "no", "~", "'false'", "true")
    if verified:
        now = "true" if verdict == "validated" else verified
        entries.append((f"surface_verified: {verified}", f"surface_verified: {now}"))
    elif verdict == "validated":
        added += f"{new_gap}surface_verified: true"
    nested = ["{{by: zoë, version: {}}}", "{{ version: '{}' }}"]
    nested += [] if is_flow else [f"{remark()}{gap}  version: {{}}{remark()}{gap}  by: zoë"]
    if metadata := pick(None, *nested):
        entries.append(tuple(f"metadata: {metadata.format(v)}" for v in (version, version + 1)))
    else:
        added += f"{new_gap}metadata:" + (" {version: 2}" if is_flow else f"{gap}  version: 2")
    entries.append(
        (
            f"status: {alias or status.format('in_delivery')}{tail}",
            f"status: {verdict if alias else status.format(verdict)}{tail}{added}",
        )
    )
    if alias and added:
        entries[-1] = (f"status: in_delivery{tail}", f"status: {verdict}{tail}{added}")
    entries = draw(st.permutations(entries))

    other = f"{pad}- {{id: OTHER, status: *usual, metadata: {{version: 7}}}}  # ünrelated"
    head = pick("", "---\n") + "# Épics 🎉\nusual: &usual in_delivery\nepics:\n"
    head += pick("", other.replace("OTHER", "e2") + "\n\n")
    end = pick("", "\n", "\n" + other.replace("OTHER", "e3"), "\nslices: []\n")
    newline, (mark, encoding) = pick("\n", "\r\n"), pick(*_ENCODINGS)

    def whole(side):
        body = gap.join(entry[side] for entry in entries)
        text = f"{head}{pad}- {'{' + body + '}' if is_flow else body}{end}"
        return mark + text.replace("\n", newline).encode(encoding)

    return whole(0), verdict, whole(1)


@settings(max_examples=400)
@given(spines())
def test_only_the_three_fields_change_byte_for_byte(case):
    before, verdict, after = case
    assert stamped(before, "spine", "e", verdict) == after
    assert without_stamps(before) == without_stamps(after) != before


@pytest.mark.parametrize(
    "text",
    [
        "base: &b {status: in_delivery, owner: x}\nepics:\n- <<: *b\n  id: e\n- {<<: *b, id: f}\n",
        "epics:\n- id: e\n  status: >-\n    in_delivery\n  surface_verified:\n  metadata:\n",
        "epics:\n-\n  metadata: {}\n  status:\n    in_delivery\n  id:\n    e\n",
        "epics:\n- id: e\n  status: in_delivery\n  metadata:\n    tags:\n    - a\n",
        "epics:\n- id: e\n  status: in_delivery\n  metadata: ~ # none yet\n",
        "epics:\n- id: e\n  status: in_delivery\n  metadata: # none yet\n  z: 1\n",
        "s: &s in_delivery\nepics:\n- status: *s\n  id: e\n",
        "epics:\n- ~\n- &it\n  id: e\n  status: in_delivery\n",
    ],
)
def test_rarer_layouts(text):
    expected = yaml.safe_load(text)
    epic = next(filter(None, expected["epics"]))
    epic |= {"status": "validated", "surface_verified": True}
    epic["metadata"] = (epic.get("metadata") or {}) | {"version": 2}
    assert yaml.safe_load(stamp(text)) == expected
    assert without_stamps(stamp(text).encode()) == without_stamps(text.encode())


def test_a_spine_written_as_json_stays_json():
    text = json.dumps({"epics": [{"id": "e", "status": "in_delivery"}]}, indent=2)
    assert json.loads(stamp(text))["epics"] == [
        {"id": "e", "status": "validated", "surface_verified": True, "metadata": {"version": 2}}
    ]


@pytest.mark.parametrize(
    "epics",
    [
        "- {id: e, status: &s in_delivery}\n- {id: f, status: *s}",
        "- {id: f, metadata: &m {version: 1}}\n- {id: e, status: in_delivery, metadata: *m}",
        "- {id: e, status: in_delivery, metadata: &m {version: 1}}\n- {id: f, metadata: *m}",
        "- &e {id: e, status: in_delivery}\n- {<<: *e, id: f}",
        "- &f {id: f, metadata: {by: me}}\n- {<<: *f, id: e, status: in_delivery}",
    ],
)
def test_a_stamp_that_would_reach_further_is_refused(epics):
    with pytest.raises(Halt, match=r"spine:\d: the epic can't be stamped"):
        stamp(f"epics:\n{epics}\n")


@pytest.mark.parametrize(
    ("epics", "said"),
    [
        ("- {id: e, metadata: {version: 1.2}}", "must be a whole number, not `1.2`"),
        ("- {id: e}\n- {id: e}", "2 epics have the id `e`"),
        ("- {id: e, status: ready, status: in_delivery}", "`status` is repeated"),
    ],
)
def test_an_ambiguous_spine_is_an_error(epics, said):
    with pytest.raises(InputError, match=said):
        stamp(f"epics:\n{epics}\n")
