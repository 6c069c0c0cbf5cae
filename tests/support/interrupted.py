"""Runs a program for which Ctrl-C is already waiting."""
import os
import signal

from program import run


def press_ctrl_c():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    os.kill(os.getpid(), signal.SIGINT)


def run_interrupted(*words):
    """The signal arrives once the program listens, so nothing is timed."""
    return run(*words, preexec_fn=press_ctrl_c, timeout=120)
