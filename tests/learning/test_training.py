import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from downdip import InputError
from downdip.learning.export import export_onnx
from downdip.learning.folds import deal_folds, out_of_fold
from downdip.learning.inference import run_network
from downdip.learning.training import Schedule, train

SCHEDULE = Schedule(150, rate=0.02)


def build():
    return torch.nn.Sequential(torch.nn.Linear(2, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1))


def draw(rng):
    x = rng.standard_normal((32, 2)).astype(np.float32)
    return {"x": x, "y": x[:, :1] - 0.5 * x[:, 1:]}


def loss(network, batch):
    return ((network(batch["x"]) - batch["y"]) ** 2).mean()


def error_of(network):
    batch = {name: torch.as_tensor(each) for name, each in draw(np.random.default_rng(9)).items()}
    return loss(network, batch).item()


def test_the_loss_falls():
    assert error_of(train(build, draw, loss, SCHEDULE)) < 0.02


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(tmp_path):
    def die(done, total):
        if done == 70:
            raise KeyboardInterrupt

    how, steps = {"checkpoint": tmp_path / "run.safetensors", "checkpoint_steps": 30}, []
    with pytest.raises(KeyboardInterrupt):
        train(build, draw, loss, SCHEDULE, progress=die, **how)
    resumed = train(build, draw, loss, SCHEDULE, progress=lambda n, _: steps.append(n), **how)
    assert steps[0] == 61
    unbroken = train(build, draw, loss, SCHEDULE)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_a_foreign_or_damaged_checkpoint_is_refused(tmp_path):
    path = tmp_path / "run.safetensors"
    train(build, draw, loss, Schedule(2), checkpoint=path)
    with pytest.raises(InputError, match="other settings"):
        train(build, draw, loss, Schedule(3), checkpoint=path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=r"run\.safetensors is damaged"):
        train(build, draw, loss, Schedule(2), checkpoint=path)


def test_two_processes_under_torchrun_train_one_network(tmp_path):
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run([*command, __file__, str(tmp_path)], check=True, timeout=240)
    first, second = (load_file(tmp_path / f"{rank}.safetensors") for rank in (0, 1))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    alone = train(build, draw, loss, SCHEDULE)
    assert not torch.equal(first["0.weight"], alone.state_dict()["0.weight"])
    alone.load_state_dict(first)
    assert error_of(alone) < 0.02


def test_an_export_answers_as_the_network_at_another_size():
    network, rng = build(), np.random.default_rng(0)
    onnx = export_onnx(network, {"input": draw(rng)["x"]}, {"input": (0,)})
    x = draw(rng)["x"][:5]
    (found,) = run_network(onnx, {"input": x})
    np.testing.assert_allclose(found, network(torch.as_tensor(x)).detach(), atol=1e-5)


def test_no_item_is_answered_by_a_model_that_saw_its_group():
    groups = list("aabbbcdeef")
    folds = deal_folds(groups, 3)
    assert sorted(np.bincount(folds)) == [3, 3, 4]
    seen = out_of_fold(groups, folds, lambda rest, _: rest, lambda rest, item: item in rest)
    assert seen == [False] * len(groups)


if __name__ == "__main__":
    from safetensors.torch import save_file

    trained = train(build, draw, loss, SCHEDULE)
    save_file(trained.state_dict(), f"{sys.argv[1]}/{torch.distributed.get_rank()}.safetensors")
