import os
import subprocess
import sys

PROGRAM = """
import time
from ndse.execution.executor import Call, start_workers

def work():
    print("working", flush=True)
    time.sleep(90)

with start_workers(2) as workers:
    workers.submit(Call("work", work))
    workers.collect()
"""
AS_ON_WINDOWS = "import os\nos.getppid = lambda parent=os.getppid(): parent\n"


def test_workers_end_with_a_killed_parent_whose_id_they_keep(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AS_ON_WINDOWS)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], stdout=subprocess.PIPE, env=environment) as parent:
        assert parent.stdout.readline().strip() == b"working"
        parent.kill()
        # The pipe closes only once every process that inherited it has ended.
        parent.communicate(timeout=30)
