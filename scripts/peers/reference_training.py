"""Ten PyTorch fine-tuning steps. Saves the starting weights and the batches, and prints the losses."""

import argparse
import json

import timm
import torch
from safetensors.torch import save_file

STEPS, BATCH, SIZE, CLASSES = 10, 8, 64, 5
RATE = {"sgd": 1e-4, "adamw": 1e-5}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network")
    parser.add_argument("optimizer", choices=sorted(RATE))
    parser.add_argument("out")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    body = timm.create_model(arguments.network, num_classes=0)
    head = torch.nn.Linear(body.num_features, CLASSES)
    network = torch.nn.Sequential(body, head)
    named = body.state_dict() | head.state_dict(prefix="head.classifier.")
    tensors = {f"weights/{name}": value.clone() for name, value in named.items()}

    groups = [
        {"params": [p for p in network.parameters() if p.dim() > 1], "weight_decay": 0.01},
        {"params": [p for p in network.parameters() if p.dim() == 1], "weight_decay": 0.0},
    ]
    rate = RATE[arguments.optimizer]
    if arguments.optimizer == "sgd":
        optimizer = torch.optim.SGD(groups, lr=rate, momentum=0.9)
    else:
        optimizer = torch.optim.AdamW(groups, lr=rate)

    # One batch throughout, so that the losses fall and a wrong update would show.
    pictures, labels = torch.randn(BATCH, SIZE, SIZE, 3), torch.randint(CLASSES, (BATCH,))
    losses = []
    for _ in range(STEPS):
        logits = network(pictures.permute(0, 3, 1, 2))
        loss = torch.nn.functional.cross_entropy(logits, labels, label_smoothing=0.1)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())

    tensors |= {f"statistics/{name}": value for name, value in named.items() if "running_mean" in name}
    save_file(tensors | {"pictures": pictures, "labels": labels}, arguments.out)
    print(json.dumps({"rate": rate, "losses": losses}))


if __name__ == "__main__":
    main()
