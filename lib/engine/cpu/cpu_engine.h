// Fused inference on a CPU, with oneDNN and Highway.
#pragma once

#include "engine/engine.h"

namespace arsl {

bool cpu_engine_supports(Precision precision);

// A precision that is not supported is emulated, slowly.
std::unique_ptr<Engine> make_cpu_engine(const Network& network, int size, Precision precision);

struct LayerTime {
  std::string name;
  std::string stage;
  std::string method;
  double flops = 0;    // for one picture, as the graph counts them
  double seconds = 0;  // over all threads and calls
};

// Where an engine's time has gone so far. Empty unless make_cpu_engine made it.
std::vector<LayerTime> layer_times(const Engine& engine);

// Highway's name for the instructions in use.
std::string cpu_instructions();

// The f32 operations a second that all the threads can do in registers, measured in about 0.1 s.
double measure_peak_flops();

}  // namespace arsl
