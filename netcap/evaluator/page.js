// The page renews its parts in place, which keeps the scroll position and what is typed in the form.
const pause = 2000, patience = 10000;

async function renew() {
  let answered = true;
  try {
    const answer = await fetch(location.href, {signal: AbortSignal.timeout(patience)});
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of document.querySelectorAll("[data-renewed]")) {
      const next = fresh.getElementById(part.id);
      if (!part.isEqualNode(next)) part.replaceChildren(...next.childNodes);
    }
    document.title = fresh.title;
  } catch {
    answered = false;
  }
  document.getElementById("unanswered").hidden = answered;
  setTimeout(renew, pause);
}

setTimeout(renew, pause);
