"""A Hub engine that knows one move for each side: `mock_hub.py LOG [FAULT]`. It logs its id and each line."""

import os
import subprocess
import sys
import time

log, fault = sys.argv[1], "".join(sys.argv[2:])


def note(line):
    with open(log, "a") as file:
        print(line, file=file)


def say(*lines):
    print(*lines, sep="\n", flush=True)


def go(position):
    if fault == "crash":
        sys.exit("out of memory")
    if fault == "child":
        note(f"pid {subprocess.Popen([sys.executable, '-Sc', 'import time; time.sleep(100)']).pid}")
    if fault == "complaint":
        say('error message="no such variant"', "done")
    elif fault == "illegal":
        say("done move=1-32")
    elif fault == "chatter":
        while True:
            say("info depth=1")
            time.sleep(0.001)
    elif fault in ("silent", "child"):
        time.sleep(100)
    else:
        sys.stdout.buffer.write(b"\xff not Hub\r\n\n")
        say('info pv="1 = 2"', f'done  ponder=1-2 move="{"11-15" if position[0] == "W" else "22-18"}"\r')


note(f"pid {os.getpid()}")
for line in map(str.strip, sys.stdin):
    note(line)
    word = line.split()[0]
    if word == "pos":
        position = line.split("=")[1]
    elif word == "go":
        go(position)
    elif word == "quit":
        break
    elif fault not in ("mute", f"no-{word}") and word in ("hub", "init", "ping"):
        say({"hub": "id name=Mock\nwait", "init": "loading\nready", "ping": "pong"}[word])
