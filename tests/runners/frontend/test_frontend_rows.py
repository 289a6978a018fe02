import json

from tests.runners.frontend.vite_app import bars, make_app, manifest

#: Each row, and after "=>" the measures that answer it.
ROWS = """
LCP (Largest Contentful Paint) | 2.5s | Lighthouse => lab_lcp
Core Web Vitals | FCP < 1.8s, FID < 100ms, CLS < 0.1 | Lighthouse CI => lab_fcp lab_cls
Time to First Byte | < 600 ms | `npx lhci autorun` => lab_ttfb
Total Blocking Time | < 200 ms | `npm run perf` => lab_tbt
Speed Index | < 3.4 s | Lighthouse (desktop) => lab_speed_index_desktop
TTI | < 3 s | `npx lighthouse http://localhost:3000/cart --output json` => lab_tti
SEO | ≥ 90 | Lighthouse => seo_score
Budgets | must pass | `npm run perf` => lhci_failures
LCP | < 2.5 s | `npx lighthouse https://shop.example` =>
LCP | < 2.5 s | Real user monitoring =>
LCP | < 2.5 s | Vercel Analytics =>
LCP | < 2.5 s | Web Vitals =>
LCP | < 2.5 s | `lhci autorun` + RUM =>
CrUX | LCP < 2.5 s | =>
LCP p75 | < 2.5 s | =>
Checkout LCP | < 2.5 s | Lighthouse =>
INP | < 200 ms | `lhci autorun` =>
Lighthouse PWA | ≥ 90 | `lhci autorun` =>
Bundle size | < 200 kB | Lighthouse =>
Bundle size | < 200 kB | gzip => bundle_gzip_size
JS bundle (gzipped) | < 200 kB | vite build => bundle_js_gzip_size
First Load JS | < 130 kB | => bundle_initial_js_gzip_size
Performance | CSS < 50 kB | => bundle_css_size
Bundle size | no chunk over 500 kB | => bundle_chunk_size
Bundle size | < 200 kB brotli | =>
Vendor bundle | < 200 kB | =>
Accessibility | WCAG 2.1 Level AA | axe-core + Lighthouse CI => wcag21_errors
Accessibility | WCAG 2.1 AA | axe-core + manual audit =>
Accessibility | WCAG 2.2 AA | automated audit => a11y_errors
Accessibility | WCAG 2.1 AA | =>
Accessibility | WCAG 2.1 AAA | axe =>
"""


def test_a_row_is_answered_by_the_measures_of_its_words_or_by_none(make_repo):
    rows = dict(line.split("=>") for line in ROWS.strip().split("\n"))
    files = bars(*rows) | {"web/package.json": manifest(perf="npm run build && lhci autorun")}
    repo = make_app(make_repo, files, installed=False)

    plan = repo.validate("plan", "--json").json

    answers = [
        [name for name in bar["measures"] if bar["providers"][name]] * (not bar["obstacles"])
        for bar in plan["bars"]
    ]
    assert dict(zip(rows, answers, strict=True)) == {row: its.split() for row, its in rows.items()}
    [own] = [check for check in plan["checks"] if check["check_id"].startswith("gate.")]
    assert (own["tool"], own["options"]) == ("lighthouse", {"pages": "/cart"})


def test_a_check_of_the_team_still_answers_for_its_own_numbers(make_repo):
    report = 'printf "lcp=2 s\\ncls=0.3\\n" >> "$VALIDATE_MEASURES"'
    checks = [{"check_id": "field", "command": report, "gates": ["Vitals"]}]
    files = {"validate.yaml": json.dumps({"checks": checks}), "index.html": "<h1>Shop</h1>"}
    repo = make_repo(files | bars("Vitals | LCP < 2.5 s, CLS < 0.1"))

    ran = repo.run()

    assert "cls is 0.3" in ran.finding(kind="gate-failed")["citation"]
    assert "lighthouse" not in ran.stdout


def test_an_eased_assertion_of_lighthouse_ci_is_a_finding(make_repo):
    config = '{"ci": {"assert": {"assertions": {"categories:seo": ["error", {"minScore": 0.9}]}}}}'
    checks = json.dumps({"checks": [{"check_id": "ok", "command": "true"}]})
    repo = make_repo({"validate.yaml": checks, "lighthouserc.json": config})
    repo.write({"lighthouserc.json": config.replace("0.9", "0.5")})

    assert repo.run().finding(rule="threshold-lowered")["location"] == "lighthouserc.json:1"
