from tests.plugins.claims.builder.support import gate, gates, statuses


def domain(keywords, unless="", pitfalls=0):
    found = "".join(f"\n### Pitfall {n}: Trap\n- **Severity:** minor\n" for n in range(pitfalls))
    return (
        f"# Profile\n\n**Match Keywords:** {keywords}\n**Do Not Use When:** {unless}\n"
        f"\n## Verification Commands\n{gate(1, 'true')}\n## Common Pitfalls\n{found}"
    )


DOMAINS = {
    "framework/domains/README.md": domain("lit, vite, widget, iframe"),
    "framework/domains/_template.md": "```yaml\nextends: [profile-id]\n```\n",
    "framework/domains/widget.md": "# Link\n\n```yaml\nextends: lit  # the base\n```\n",
    "catalog/lit.md": domain("lit, vite, web components", "Not for React-only or Vue apps.", 1),
    "framework/domains/api.md": domain("`fastapi`, `python`, `rest`", "The project uses Django."),
    "framework/domains/site.md": domain("vite, sass, web components", "There is no browser", 2),
}


def test_the_best_profile_is_selected_with_its_reason(make_repo):
    repo = make_repo(DOMAINS)

    def selected(text):
        ran = repo.validate("builder", "profile", "--json", text)
        assert ran.exit == (0 if ran.json["profile"] else 1), ran
        return ran.json["profile"], ran.json["reason"]

    assert selected("A Lit page on Vite") == ("widget", "it matches 2 keywords (lit, vite)")
    name, reason = selected("a web component, bundled by vite")
    assert (name, reason.endswith("has more pitfalls (2 to 1)")) == ("site", True)
    assert selected("split the vite config")[0] is None
    assert selected("Lit and Vite inside a React app")[0] is None
    assert selected("Lit and Vite, without React")[0] == "widget"
    shown = repo.validate("builder", "profile", "python", "REST", "on", "django")
    assert "excluded by Do Not Use When: The project uses Django" in shown.stdout


def test_a_tie_in_pitfalls_too_selects_none(make_repo):
    repo = make_repo({f"framework/domains/{name}.md": domain("lit, vite") for name in "ab"})
    ran = repo.validate("builder", "profile", "lit vite")
    assert (ran.exit, "a and b tie" in ran.stdout) == (1, True)


def test_gates_take_the_named_profile_else_the_one_for_the_stack(make_repo):
    repo = make_repo(DOMAINS)
    undecided = gates(repo)
    assert (undecided.exit, "--profile" in undecided.stderr) == (2, True)
    assert gates(repo, "--profile", "site").json["profile"] == "site"
    assert "did you mean `site`" in gates(repo, "--profile", "sight").stderr
    repo.commit({"pyproject.toml": '[project]\nname = "x"\ndependencies = ["fastapi>=0.1"]\n'})
    assert gates(repo).json["profile"] == "api"


def test_a_link_adds_pitfalls_and_overrides_gates_and_checks(make_repo):
    table = "| Check | Command | Expected Result |\n|-|-|-|\n| {} | `test -d .` | exit 0 |\n"
    pitfall = "### Pitfall {0}: Trap\n- **Detection:** `grep -r word{0} src` — no matches\n"
    repo = make_repo(
        {
            "src/a.txt": "",
            "catalog/base.md": f"## Verification Commands\n{gate(1, 'true')}{gate(3, 'false')}\n"
            f"## Common Pitfalls\n{pitfall.format(1)}\n## Automated Checks\n{table.format('Old')}",
            "framework/domains/own.md": "```yaml\nextends: base\n```\n## Local Pitfalls\n"
            f"{pitfall.format('L1')}\n## Local Overrides\n### Verification Commands (overrides)\n"
            f"{gate(3, 'true')}\n### Automated Checks\n{table.format('New')}",
        }
    )
    ran = gates(repo)
    assert (ran.exit, statuses(ran)) == (0, {3: "PASS"})
    names = [each["name"] for each in ran.json["automated_checks"]]
    assert names == ["New", "Pitfall 1: Trap", "Pitfall L1: Trap"]
    own = "framework/domains/own.md"
    repo.write({own: repo.read(own).replace("### Verification Commands (overrides)", "")})
    assert statuses(gates(repo)) == {1: "PASS", 3: "PASS"}
    repo.write({"catalog/base.md": None})
    assert "own.md:2: it extends `base`, and there is no catalog/base.md" in gates(repo).stderr
    repo.write({"catalog/base.md": "```yaml\nextends: base\n```\n"})
    assert "extend each other" in gates(repo).stderr
