"""Small task boards."""

FILE = "taskBoard.md"


def task(name, status="ready", *commands, after="none", writes=None, evidence="", **others):
    fields = {
        "Title": f"The work of {name}",
        "Milestone": f"{name.partition('-')[0]} - Core",
        "Parent": "The cart",
        "Layer": 1,
        "Status": status,
        "Depends On": after,
    } | {label.title(): value for label, value in others.items()}
    lists = {
        "Expected Output": [writes or f"`src/{name}.py`"],
        "Acceptance Criteria": ["[x] It works"],
        "Validation Commands": [f"`{command}`" for command in commands or ["true"]],
        "Safety Rules / Non-Goals": ["Never run `make deploy`"],
        "Done Evidence": [evidence] if evidence else [],
    }
    blocks = [f"**{label}:** {value}" for label, value in fields.items()]
    blocks += ["\n- ".join([f"**{label}:**", *items]) for label, items in lists.items()]
    return "\n\n".join([f"## TaskNode: {name}", *blocks]) + "\n"


def done(name, *commands, **fields):
    return task(name, "done", *commands, evidence="All green", **fields)


def board(*tasks, active="M1", shared="true"):
    head = (
        f"# Cart\n\n## Board State\n\n**Active Milestone:** {active}\n\n**Active Layer:** 1\n\n"
        f"## Global Validation Commands\n\n```bash\n{shared}\n```\n"
    )
    return "\n".join([head, *tasks])


def ask(repo, command, *arguments, file=FILE):
    return repo.validate("board", command, file, "--json", *arguments)


def line_at(repo, finding):
    path, _, line = finding["location"].rpartition(":")
    return repo.read(path).split("\n")[int(line) - 1]
