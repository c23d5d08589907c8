// Clicks each answer of a report in turn, and leaves what it saw in an `output` element, as JSON.
addEventListener("load", async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const settle = () => new Promise((resume) => setTimeout(resume, 50));
  const lines = all("aside li");
  const isColoured = (span) => getComputedStyle(span).backgroundColor !== "rgba(0, 0, 0, 0)";
  const describe = (span) => `${lines.indexOf(span.parentElement) + 1}: ${span.textContent}`;

  const answers = [];
  for (const summary of all("summary")) {
    if (!summary.parentElement.open) summary.click();
    await settle();
    answers.push({
      value: summary.querySelector("code").textContent,
      marks: all("aside span").filter(isColoured).map(describe),
      open: all("details[open]").length,
    });
  }
  const seen = {
    answers,
    source: lines.map((line) => line.textContent).join(""),
    markupInText: all("code *, td *, li span *, img").length,
  };
  const output = document.createElement("output");
  const escape = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  output.textContent = JSON.stringify(seen).replace(/[<>&]/g, escape);
  document.body.replaceChildren(output);
});
