// Goes on when the task on the screen turns out to be deleted. Label Studio would ask to "try again" for ever.
"use strict";

addEventListener("spanmend:opened", () => {
  const manager = spanmend.manager;
  const isDeleted = async (task) => (await fetch(`/api/tasks/${task.id}/`).catch(() => null))?.status === 404;

  manager.on("lsfInit", (stream) => {
    const tellOutcome = stream.showOperationToast.bind(stream); // of a submit, an update or a skip
    stream.showOperationToast = async (status, ...words) => {
      const hasLostTask = stream.labelStream && status >= 400 && (await isDeleted(stream.task));
      if (!hasLostTask) return tellOutcome(status, ...words);
      manager.invoke("toast", { message: "That task was withdrawn, so your answer is not saved.", type: "error" });
      await stream.loadTask();
    };
  });
});
