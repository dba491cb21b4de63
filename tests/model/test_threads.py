import threading

from model.threads import in_parallel


def test_no_thread_works_while_progress_holds_it_back():
    may_go_on, done = threading.Event(), []
    job = threading.Thread(target=in_parallel, args=(done.append, 40, 10, lambda _share: may_go_on.wait()))
    job.start()
    job.join(0.05)
    before = list(done)
    may_go_on.set()
    job.join()
    assert before == [] and sorted(block.start for block in done) == [0, 10, 20, 30]
