// Appended to a review by browser.sh. Whatever reaches the console fails the test.
function expect(condition, what) {
  if (!condition) console.error(what);
}

const links = document.querySelectorAll("a");
expect(links.length > 20, "the page has few links");
for (const link of links) {
  link.click();
  const target = document.querySelector(":target");
  expect(target && "#" + target.id === link.getAttribute("href"), link.href + " leads nowhere");
}
for (const fold of document.querySelectorAll("details")) fold.open = true;

const ids = [...document.querySelectorAll("[id]")].map((element) => element.id);
expect(new Set(ids).size === ids.length, "an id is repeated");
expect(document.querySelectorAll("script, img").length === 1, "a name became an element");
for (const part of ["table", "ol", "svg"]) {
  const texts = [...document.querySelectorAll(part)].map((element) => element.textContent);
  expect(texts.some((text) => text.includes("<script>")), "no " + part + " shows the queue's name");
}
expect(performance.getEntriesByType("resource").length === 0, "the page loads another file");
const page = document.documentElement;
expect(page.scrollWidth <= page.clientWidth, "the page scrolls sideways");
document.title = "passed";
