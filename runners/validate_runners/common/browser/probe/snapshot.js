// What a person sees on the page. With `wanted`, the element of that control instead.
(wanted) => {
  const all = [];
  const collect = (root) => {
    for (const element of root.querySelectorAll("*")) {
      all.push(element);
      if (element.shadowRoot) collect(element.shadowRoot);
    }
  };
  collect(document);

  const tidy = (text) => (text || "").replace(/\s+/g, " ").trim();
  const isShown = (element) => {
    const box = element.getBoundingClientRect();
    const options = { checkVisibilityCSS: true, checkOpacity: true };
    return box.width > 1 && box.height > 1 && element.checkVisibility(options);
  };
  const textOf = (element) => tidy(isShown(element) ? element.innerText : element.textContent);
  const namesOf = (element) =>
    [
      textOf(element),
      element.getAttribute("aria-label"),
      element.getAttribute("title"),
      element.querySelector("img[alt]")?.alt,
      element.matches("input") && element.value,
    ].map(tidy).filter(Boolean);
  const points = (element) => element && getComputedStyle(element).cursor === "pointer";

  const CONTROL = `a[href], button, summary, input[type=button], input[type=submit], [onclick],
    [role=link], [role=tab], [role=menuitem], [role=button], [role=treeitem]`;
  const OPENER = "details:not([open]) > summary, [aria-expanded=false], [aria-haspopup]";
  const NAVIGATION = "nav, header, aside, [role=navigation], [role=tablist], [role=menu]";
  const controls = all
    .filter((e) => e.matches(CONTROL) || (points(e) && !points(e.parentElement)))
    .filter((e) => !e.matches(":disabled, [aria-disabled=true]"))
    .slice(0, 2000)
    .map((element) => {
      const written = element.matches("a[href]") ? element.getAttribute("href").trim() : "";
      const isLink = !/^(#?!?|javascript:.*)$/i.test(written);
      const url = isLink && URL.canParse(written, document.baseURI);
      return {
        element,
        names: namesOf(element),
        url: url ? new URL(written, document.baseURI).href : "",
        shown: isShown(element),
        opens: element.matches(OPENER),
        navigates: !element.form && !!element.closest(NAVIGATION),
        current: element.matches("[aria-selected=true], [aria-current]:not([aria-current=false])"),
      };
    })
    .filter((control) => control.names.length || control.opens || control.url)
    .sort((one, other) => other.shown - one.shown);

  if (wanted) {
    const alike = controls.filter((c) => c.url === wanted.url);
    const named = alike.find((c) => (c.names[0] || "") === (wanted.names[0] || ""));
    return (named || (wanted.url && alike[0]))?.element || null;
  }

  const shown = (selector) => all.filter((e) => e.matches(selector) && isShown(e));
  const shadowText = all
    .filter((e) => e.shadowRoot)
    .flatMap((e) => [...e.shadowRoot.children].filter((child) => !child.matches("style, script")))
    .map((child) => child.innerText);
  const MEDIA = "img, svg, canvas, video, iframe, embed, object, input, select, textarea";
  const isEmpty = (e) =>
    !tidy(e.innerText) && ![...e.querySelectorAll("*")].some((c) => c.shadowRoot || c.matches(MEDIA));
  const mains = all.filter((e) => e.matches("main, [role=main]") && e.checkVisibility());
  const body = document.body;
  const overlay = document.querySelector("vite-error-overlay")?.shadowRoot;
  const anchor = location.hash.slice(1);
  return {
    url: location.href,
    text: tidy([body && body.checkVisibility({ checkOpacity: true }) ? body.innerText : "", ...shadowText].join(" ")).slice(0, 50000),
    main: mains.length ? tidy(mains.map((e) => e.innerText).join(" ")).slice(0, 200) : "",
    main_is_empty: mains.length > 0 && mains.every(isEmpty),
    has_media: shown(MEDIA).length > 0,
    asks_password: shown("input[type=password]").length > 0,
    at_anchor: !!anchor && all.some((e) => e.id === anchor || e.getAttribute("name") === anchor),
    overlay: tidy(overlay?.querySelector(".message")?.textContent).slice(0, 300),
    headings: shown("h1, h2, h3, h4, h5, h6, [role=heading]").map(textOf).filter(Boolean),
    controls: controls.map(({ element, ...control }) => control),
  };
}
