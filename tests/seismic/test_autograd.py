import numpy as np
import pytest

from downdip.seismic import forward

torch = pytest.importorskip("torch")
autograd = pytest.importorskip("downdip.seismic.autograd")


@pytest.fixture
def maps(speeds):
    return torch.tensor(np.array([speeds, 1.1 * speeds])[:, None], requires_grad=True)


def test_any_loss_can_be_differentiated(survey, maps):
    def loss(scale):
        return autograd.forward(scale * maps, acquisition=survey).double().pow(4).sum()

    scale = torch.tensor(1.0, dtype=torch.float64, requires_grad=True)
    loss(scale).backward()
    expected = (loss(1.001) - loss(0.999)).item() / 0.002
    assert scale.grad.item() == pytest.approx(expected, rel=0.005)


def test_misfit_matches_the_same_loss_built_on_forward(survey, maps):
    observed = torch.from_numpy(forward(0.97 * maps.detach().numpy(), acquisition=survey))
    inputs, weights = (maps, observed.requires_grad_()), torch.tensor([1.0, -3.0])
    direct = autograd.misfit(*inputs, acquisition=survey)
    built = 0.5 * (autograd.forward(maps, acquisition=survey) - observed).square().sum((1, 2, 3))
    torch.testing.assert_close(direct.float(), built, rtol=1e-4, atol=0)
    gradients = (torch.autograd.grad((loss * weights).sum(), inputs) for loss in (direct, built))
    for ours, theirs in zip(*gradients, strict=True):
        torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-4 * theirs.abs().max().item())


def test_one_bfloat16_map_gets_a_gradient_of_its_own_kind(survey, speeds):
    one = torch.tensor(speeds, dtype=torch.bfloat16, requires_grad=True)
    autograd.misfit(one, torch.zeros(survey.shots_shape), acquisition=survey).sum().backward()
    assert (one.grad.shape, one.grad.dtype) == (one.shape, torch.bfloat16)
    assert one.grad.abs().max() > 0
