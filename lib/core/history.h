// How a training went.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace arsl {

// One epoch's figures by name: lr, train_loss, train_accuracy, val_loss, val_accuracy, and whatever the task
// adds, such as train_reconstruction_loss and val_reconstruction_loss.
using Figures = std::map<std::string, double>;

// An entry for each epoch.
using History = std::vector<Figures>;

}  // namespace arsl
