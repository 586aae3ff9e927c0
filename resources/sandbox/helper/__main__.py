"""Serves the app's requests from inside the sandbox, as JSON lines on stdin and stdout.

A request {id, method, params} is answered by {id, result} or {id, error}; {cancel: id} interrupts it.
"""

import json
import sys
import threading
from functools import partial

import activity
import files
from controls import Controls
from calls import Cancellation, Refusal
from shell import Shell

controls = Controls()
shell = Shell()

METHODS = {
    "pointer": controls.pointer,
    "move": controls.move,
    "button": controls.button,
    "click": controls.click,
    "drag": controls.drag,
    "press": controls.press,
    "type": controls.type,
    "run": shell.run,
    "restart": shell.restart,
    "read": files.read,
    "write": files.write,
    "activity": partial(activity.current, controls),
}

in_flight: dict[int, Cancellation] = {}
stdout_lock = threading.Lock()


def answer(id: int, method: str, params: dict) -> None:
    try:
        reply = {"result": METHODS[method](in_flight[id], **params)}
    except Refusal as refusal:
        reply = {"error": str(refusal)}
    except Exception as error:
        reply = {"error": f"{type(error).__name__}: {error}"}
    del in_flight[id]
    with stdout_lock:
        print(json.dumps({"id": id, **reply}), flush=True)


for line in sys.stdin:
    message = json.loads(line)
    if "cancel" not in message:
        in_flight[message["id"]] = Cancellation()
        threading.Thread(target=answer, kwargs=message).start()
    elif cancellation := in_flight.get(message["cancel"]):
        cancellation.set()

# The app has gone: leave nothing running or held down on its behalf.
for cancellation in list(in_flight.values()):
    cancellation.set()
controls.button(Cancellation(), down=False)
