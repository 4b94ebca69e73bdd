"""float16 convolutions beside cuDNN, at batch 32. Both sides are channels-last unless named."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import torch
import work
from torch.nn.functional import conv2d, conv_transpose2d
from work import HALF_TOLERANCE, Case, Target, Work, close, place, random, shrink, without_cudnn

RESNET = Target("ResNet-50's convolutions, batch 32", 0.6)
OTHERS = Target("Depthwise, grouped, transposed and NCHW convolutions")


@dataclass(frozen=True)
class Layer:
    inputs: int
    outputs: int
    size: int  # the input's height and width
    window: int
    stride: int = 1
    groups: int = 1
    transposed: bool = False
    channels_last: bool = True

    def __str__(self) -> str:
        window = f"{self.window}x{self.window}" + f"/{self.stride}" * (self.stride > 1)
        groups = f", {self.groups} groups" * (self.groups > 1)
        notes = groups + ", transposed" * self.transposed + ", NCHW" * (not self.channels_last)
        return f"convolution {window}, {self.inputs} to {self.outputs} at {self.size}^2{notes}"


def resnet_layers() -> Iterator[Layer]:
    yield Layer(3, 64, 224, 7, 2)
    inputs, size = 64, 56
    for width, stride in [(64, 1), (128, 2), (256, 2), (512, 2)]:
        yield Layer(inputs, width, size, 1)
        yield Layer(width, width, size, 3, stride)
        yield Layer(inputs, 4 * width, size, 1, stride)
        inputs, size = 4 * width, size // stride
        yield Layer(width, inputs, size, 1)
        yield Layer(inputs, width, size, 1)
        yield Layer(width, width, size, 3)


def convolution(layer: Layer, target: Target) -> Work:
    batch, size = (2, 8) if work.checking else (32, layer.size)
    inputs, outputs, groups = shrink((layer.inputs, layer.outputs, layer.groups))
    window, stride, padding = layer.window, layer.stride, (layer.window - 1) // 2
    first, second = (inputs, outputs) if layer.transposed else (outputs, inputs)
    out_size = size * stride if layer.transposed else size // stride
    layout = torch.channels_last if layer.channels_last else torch.contiguous_format
    x, weights = (
        random(shape, torch.float16).contiguous(memory_format=layout)
        for shape in [(batch, inputs, size, size), (first, second // groups, window, window)]
    )
    shape = (batch, outputs, out_size, out_size)
    y = torch.empty(shape, dtype=x.dtype, device=place(), memory_format=layout)
    function = conv_transpose2d if layer.transposed else conv2d
    theirs = partial(function, stride=stride, padding=padding, groups=groups)

    def is_right(found: torch.Tensor) -> bool:
        with without_cudnn():
            return close(found, theirs(x.float(), weights.float()), HALF_TOLERANCE)

    fields = {
        "InputTensor": x,
        "FilterTensor": weights,
        "OutputTensor": y,
        "Direction": "backward" if layer.transposed else "forward",
        "Strides": [stride] * 2,
        "StartPadding": [padding] * 2,
        "EndPadding": [padding] * 2,
        "GroupCount": groups,
    }
    return Work(
        "CONVOLUTION",
        fields,
        function.__name__,
        partial(theirs, x, weights),
        is_right,
        flops=2 * weights.numel() * batch * min(size, out_size) ** 2,
        owned=("FilterTensor",),
        target=target,
    )


def cases() -> Iterator[Case]:
    for layer in dict.fromkeys(resnet_layers()):
        yield str(layer), partial(convolution, layer, RESNET)
    # From MobileNetV2, ResNeXt-50, a decoder that doubles the size, and ResNet-50.
    for layer in [
        Layer(144, 144, 56, 3, groups=144),
        Layer(256, 256, 28, 3, groups=32),
        Layer(256, 128, 28, 4, 2, transposed=True),
        Layer(128, 128, 28, 3, channels_last=False),
    ]:
        yield str(layer), partial(convolution, layer, OTHERS)
