// Where no task is free, Label Studio says that all have been completed, and stays there. review.css hides that. This
// shows the project's description instead, in which spanmend says what is left, and goes on as soon as there is a task.
"use strict";

{
  const PAUSE_MILLISECONDS = 1000;
  const NO_ANSWER = "The review's server does not answer. It runs only while spanmend does.";
  const SIGNED_OUT = "You are signed out. Reload this page to sign in.";
  const DELETED = "This project was deleted.";

  const notice = Object.assign(document.createElement("div"), { className: "spanmend-waiting", role: "status" });
  const [heading, news, promise] = ["h2", "p", "small"].map((tag) => notice.appendChild(document.createElement(tag)));
  heading.textContent = "No task for you right now";
  promise.textContent = "This page goes on by itself as soon as there is one.";
  let isWaiting = false;

  const isAtEnd = (editor) => editor === spanmend.editor && editor.noTask && !editor.isLoading;

  function tell(words) {
    if (news.textContent !== words) news.textContent = words; // or a screen reader would repeat it
  }

  async function wait(manager, editor) {
    isWaiting = true;
    tell(""); // what the page knows is as old as the page
    try {
      while (isAtEnd(editor)) {
        // A task is reserved for whoever is given it, so a tab that nobody looks at must not ask for one.
        if (!document.hidden && (await refreshNews(manager.project)) && (await goOn(manager, editor))) break;
        await new Promise((resume) => setTimeout(resume, PAUSE_MILLISECONDS));
      }
    } finally {
      isWaiting = false;
    }
    watch();
  }

  /** True if the project is there to be asked for a task. */
  async function refreshNews(project) {
    try {
      // From the list, since asking for a deleted project itself would put a traceback into the log each time.
      const answer = await fetch(`/api/projects/?ids=${project.id}&include=id,description`);
      if (!answer.ok) {
        tell(answer.status === 401 ? SIGNED_OUT : NO_ANSWER);
        return false;
      }
      const [current] = (await answer.json()).results;
      tell(current ? (current.description ?? "").replace(spanmend.mark, "").trim() : DELETED);
      if (!current) await followToSuccessor(project);
      return Boolean(current);
    } catch {
      tell(NO_ANSWER);
      return false;
    }
  }

  /** A running review makes its project anew. */
  async function followToSuccessor(project) {
    const [, workspace] = project.description.match(spanmend.mark);
    const { url } = await fetch(`/spanmend/stream/?${new URLSearchParams({ workspace })}`);
    if (new URL(url).searchParams.has("labeling")) location.assign(url);
  }

  /** As the data manager's own loadTask, which would flash a spinner each time that it finds nothing. */
  async function goOn(manager, editor) {
    const tasks = manager.store.taskStore;
    const task = isAtEnd(editor) && (await tasks.loadNextTask({ select: false }));
    if (!task || !isAtEnd(editor)) return false; // they may have gone back to their last task meanwhile
    tasks.setSelected(task);
    editor.setFlags({ noTask: false, isLoading: true });
    await manager.lsf.selectTask(task);
    return true;
  }

  function watch() {
    const editor = spanmend.editor;
    if (!editor || !isAtEnd(editor)) return notice.remove();
    if (!notice.isConnected) document.querySelector(".lsf-sub__result")?.before(notice);
    if (!isWaiting) wait(spanmend.manager, editor);
  }

  new MutationObserver(watch).observe(document.body, { childList: true, subtree: true });
}
