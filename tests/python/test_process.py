"""Progress, threads, signals and forks. What could hang or crash runs in a process of its own."""

import signal
import subprocess
import sys
import textwrap
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scenes import scene

import sfumato

TIMEOUT = 60
# Each of `endless` would run for hours.
PRELUDE = """
import itertools, os, sys, threading, time
import numpy as np
import sfumato
noise = np.random.default_rng(0).uniform(0.1, 1, (500, 500, 3))
endless = {
    "unshade": lambda **more: sfumato.unshade(noise, preset="paper", prior="tv", components=200, min_variance=1e-9,
                                              max_iterations=10**6, tolerance=0, **more),
    "frames": lambda: sfumato.fit_field(itertools.repeat(noise)),
    "stack": lambda: sfumato.unshade(np.broadcast_to(noise, (10**8, *noise.shape)), axes="tyxc"),
    "fit": lambda **more: sfumato.GaussianMixture(50, max_iter=10**6, tol=0).fit(noise.reshape(-1, 3), **more),
}
"""


def command(code):
    return [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]


def output_of(code):
    process = subprocess.run(command(code), capture_output=True, text=True, timeout=TIMEOUT)
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout


def test_progress_sees_every_iteration():
    seen = []
    summary = sfumato.unshade(scene(), max_iterations=3, tolerance=0, progress=seen.append).summary
    assert {progress.max_iterations for progress in seen} == {3}
    assert {p.iteration: p.energy for p in seen if p.iteration} == dict(enumerate(summary.energies, 1))


@pytest.mark.parametrize("kind", [bool, np.bool_])
def test_returning_false_cancels(kind):
    cancelled = sfumato.unshade(scene(), tolerance=0, progress=lambda progress: kind(progress.iteration < 2))
    assert (cancelled.summary.stop_reason, cancelled.summary.iterations) == ("cancelled", 2)
    assert_array_equal(cancelled.image, sfumato.unshade(scene(), tolerance=0, max_iterations=2).image)


@pytest.mark.parametrize("threads", [0, 1, 2])
def test_error_in_progress_reaches_the_caller(threads):
    with pytest.raises(ZeroDivisionError):
        sfumato.unshade(scene(), threads=threads, progress=lambda _: 1 / 0)


def test_progress_may_call_the_library():
    expected = sfumato.unshade(scene()).image
    inner = []
    outer = sfumato.unshade(scene(), progress=lambda _: inner.append(sfumato.unshade(scene()).image))
    assert_array_equal([outer.image, inner[-1]], [expected, expected])


def test_true_shows_a_bar(capsys):
    iterations = sfumato.unshade(scene(), progress=True).summary.iterations
    assert f" {iterations}/{iterations} " in capsys.readouterr().err
    sfumato.unshade(scene(), progress=False)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("call", ["unshade", "frames", "stack", "fit"])
def test_ctrl_c(call):
    code = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        print(flush=True)
        try:
            endless["{call}"]()
        except KeyboardInterrupt:
            print(sfumato.unshade(noise[:8, :8]).image.shape)
    """
    with subprocess.Popen(command(code), stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=TIMEOUT)[0] == "(8, 8, 3)\n"
        finally:
            process.kill()


@pytest.mark.parametrize("call", ["unshade", "frames", "stack", "fit"])
def test_gil_is_released(call):
    # With so long an interval, the main thread runs again only if the other gives up the GIL of its own accord.
    code = f"""
        sys.setswitchinterval(1000)
        threading.Thread(target=endless["{call}"]).start()
        time.sleep(0.5)
        print("ran", flush=True)
        os._exit(0)
    """
    assert output_of(code) == "ran\n"


@pytest.mark.parametrize("field", ["sfumato.unshade(noise, max_iterations=0).field", "noise"])
def test_applying_releases_the_gil(field):
    code = f"""
        field = {field}
        def forever():
            while True:
                sfumato.apply(noise, field)
        sys.setswitchinterval(1000)
        threading.Thread(target=forever).start()
        time.sleep(0.5)
        print("ran", flush=True)
        os._exit(0)
    """
    assert output_of(code) == "ran\n"


def test_memory_does_not_grow_with_the_frames():
    code = """
        import resource
        def peak(frames):
            sfumato.fit_field(itertools.repeat(noise[:128, :128, 0], frames), preset="microscopy", max_iterations=1)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(peak(300), peak(3000))
    """
    few, many = map(int, output_of(code).split())
    assert many < 1.3 * few


def test_calls_from_several_threads_agree():
    code = """
        from concurrent.futures import ThreadPoolExecutor
        call = lambda threads: sfumato.unshade(noise, max_iterations=2, threads=threads).image.tobytes()
        print(len(set(ThreadPoolExecutor(4).map(call, [0, 1, 2] * 3))))
    """
    assert output_of(code) == "1\n"


@pytest.mark.parametrize("progress", ["None", "lambda _: time.sleep(0.001)"])
def test_exit_while_a_daemon_thread_is_fitting(progress):
    code = f"""
        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        sys.modules["slow_to_go"] = SlowToGo()
        threading.Thread(target=endless["fit"], kwargs=dict(progress={progress}), daemon=True).start()
        time.sleep(0.2)
        print("leaving")
    """
    assert output_of(code) == "leaving\n"


def test_fork_after_a_threaded_call():
    code = """
        import multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        def call(threads):
            return sfumato.unshade(noise, max_iterations=2, threads=threads)
        expected = [call(2), call(0)][-1].image
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print([np.array_equal(result.image, expected) for result in pool.map(call, [0, 2, 1, 0])])
    """
    assert output_of(code) == "[True, True, True, True]\n"
