// What the server is doing, and messages. The page asks every few seconds, and so follows commits and outages.

import { get } from "./api.js";
import { $, onClick, setText } from "./dom.js";
import { ask } from "./search.js";
import { state, update, watch } from "./state.js";
import { counted, grouped, sentence } from "./wording.js";

const POLL_MS = 2000;

async function poll() {
  const about = await get("info").catch(() => null);
  if (!about) return update({ online: false });
  update({ about, online: true, contacts: state.contacts + 1, notice: state.notice?.outage ? null : state.notice });
}

async function keepPolling() {
  if (!document.hidden || !state.about) await poll();
  setTimeout(keepPolling, POLL_MS);
}

function showScan({ progress, problem, unread, examples }) {
  $("scan").hidden = !progress;
  if (progress?.total) Object.assign($("scan-bar"), { max: progress.total, value: progress.done });
  else $("scan-bar").removeAttribute("value");
  const share = progress?.total && `Read ${grouped(progress.done)} of ${counted(progress.total, "file")}.`;
  setText($("scan-text"), share ? `${share} You can search them already.` : "Looking for models…");
  $("unread").hidden = !problem && !unread;
  setText(
    $("unread-summary"),
    problem ? "The folder could not be read" : `${counted(unread ?? 0, "file")} could not be read`,
  );
  setText($("unread-list"), problem ?? examples?.join("\n") ?? "");
}

function showMessage({ notice, failure }) {
  const text = notice?.text ?? failure?.message;
  $("message").hidden = !text;
  $("message").classList.toggle("waiting", Boolean(notice?.waiting));
  $("retry").hidden = Boolean(notice);
  $("dismiss").hidden = !notice;
  setText($("message-text"), text ? sentence(text) : "");
}

export function startStatus() {
  onClick({ retry: ask, dismiss: () => update({ notice: null }) });
  watch(({ notice, failure }) => [notice, failure], showMessage);
  watch(
    ({ about, online }) => [about, online],
    ({ about, online }) => {
      const summary = about ? `${about.name} · ${counted(about.models, "model")}` : "";
      setText($("about"), online ? summary : "Not connected");
      $("about").classList.toggle("fault", !online);
      document.title = about ? `${about.name} · sbsr` : "sbsr";
      showScan(about?.scan ?? {});
    },
  );
  keepPolling();
}
