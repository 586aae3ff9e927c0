"""What every method shares: a way to decline, and a way to be interrupted."""

import threading


class Refusal(Exception):
    """Its message goes to the model, so it says what to do instead."""


class Cancellation(threading.Event):
    def sleep(self, seconds: float) -> None:
        if self.wait(seconds):
            raise Refusal("Interrupted.")

    def check(self) -> None:
        self.sleep(0)
