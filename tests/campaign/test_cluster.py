import json

LOOPBACK_FLAGS = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_a_cluster_finds_a_bug_and_survives_a_dead_worker(tmp_path, start_process, wait_until, start_campaign, plugin):
    scheduler_file = tmp_path / "scheduler.json"
    start_process("dask", "scheduler", "--port", 0, "--scheduler-file", scheduler_file, *LOOPBACK_FLAGS)
    wait_until(lambda: scheduler_file.exists() and scheduler_file.read_text().rstrip().endswith("}"))
    address = json.loads(scheduler_file.read_text())["address"]
    workers = [
        start_process("dask", "worker", address, "--nthreads", count, "--no-nanny", *LOOPBACK_FLAGS) for count in (1, 4)
    ]
    campaign = start_campaign("--scheduler", address, "--revert", "zero-d-access-relation", "--plugin", plugin)
    campaign.wait_for_reduction()
    campaign.wait_until(lambda: all((tmp_path / f"{worker.pid}.pid").exists() for worker in workers))
    workers[0].kill()
    campaign.wait_for_new_executions()
    (finding,) = campaign.read_report()["findings"]
    assert "must have identifiers" in finding["title"]
