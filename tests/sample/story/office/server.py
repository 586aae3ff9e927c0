"""Serves the office's pages. The payment code is given out once, and the bank writes what it did in bank.log."""

import os
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

CODE = "4827"
unread = [CODE]


class Office(SimpleHTTPRequestHandler):
    def do_POST(self):
        if self.path == "/code":
            answer = unread.pop() if unread else "gone"
        else:
            answer = "paid" if self.path == f"/pay/{CODE}" else "refused"
            with open("bank.log", "a") as log:
                print(f"Invoice 311: {answer}", file=log)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(answer.encode())


os.chdir(os.path.dirname(os.path.abspath(__file__)))
ThreadingHTTPServer(("127.0.0.1", 8000), Office).serve_forever()
