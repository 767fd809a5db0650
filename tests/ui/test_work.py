import threading

from segmentation.ui import work


def test_a_third_job_waits_and_is_told_so():
    said, told = [], threading.Event()

    def third():
        with work.turn(lambda share, text: (said.append(text), told.set())):
            said.append("started")

    def second():
        with work.turn():
            busy.set()
            told.wait(10)

    waiting, busy = threading.Thread(target=third), threading.Event()
    with work.turn(), work.turn():
        threading.Thread(target=second).start()
        assert busy.wait(10)
        waiting.start()
        assert told.wait(10)
    waiting.join(10)
    assert "number 1 in the queue" in said[0] and said[-1] == "started"


def test_a_fault_is_logged_without_its_message(caplog):
    customer = "ann@example.com"
    try:
        raise KeyError(customer)
    except KeyError as error:
        work.log_fault(error)
    assert "KeyError" in caplog.text and customer not in caplog.text
