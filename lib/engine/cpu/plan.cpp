#include "engine/cpu/plan.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "graph/parameters.h"
#include "graph/passes.h"

namespace arsl::cpu {
namespace {

constexpr size_t cached_words = 48 << 10;  // what can be counted on to stay in L2 beside other things
constexpr int most_pictures = 16;
constexpr int band_pixels = 192;  // at the end of a chain
constexpr size_t most_band_words = 256
                                   << 10;  // along a whole chain, of which two neighbours are in use at once

Place new_buffer(Plan& plan, const Shape& shape, int lanes) {
  int stride = shape.channels < lanes ? shape.channels : round_up(shape.channels, lanes);
  if (stride % 256 == 0) stride += slack;  // or neighbouring pixels would fight for the same cache sets
  plan.buffers.push_back({shape, stride});
  return {static_cast<int>(plan.buffers.size()) - 1, 0};
}

// Where each part of a concatenation belongs, if the whole is at `whole`.
std::vector<std::pair<NodeId, Place>> parts_of(const Graph& graph, const Node& concat, Place whole) {
  std::vector<std::pair<NodeId, Place>> parts;
  for (const NodeId input : concat.inputs) {
    parts.emplace_back(input, whole);
    whole.channel += graph.nodes[input].channels;
  }
  return parts;
}

// Goes backwards, so that the widest concatenation claims its parts and narrower ones find them in a row.
void place_maps(Plan& plan, const Graph& graph, const std::vector<Layer>& layers, int lanes) {
  plan.places.resize(graph.nodes.size());
  const auto in_place = [&](const auto& part) { return plan.places[part.first] == part.second; };
  for (const Layer& layer : layers | std::views::reverse) {
    Place& place = plan.places[layer.output];
    const bool concat = layer.node.op == Op::concat;
    if (concat && place.buffer < 0) {
      const Place first = plan.places[layer.node.inputs.front()];
      if (std::ranges::all_of(parts_of(graph, layer.node, first), in_place)) place = first;
    }
    if (place.buffer < 0) place = new_buffer(plan, layer.out, lanes);
    if (!concat) continue;
    for (const auto& [input, part] : parts_of(graph, layer.node, place)) {
      if (plan.places[input].buffer < 0) plan.places[input] = part;
    }
  }
}

// A concatenation becomes a copy of each part that had to live elsewhere: usually none.
void list_layers(Plan& plan, const Graph& graph, std::vector<Layer> layers) {
  for (Layer& layer : layers) {
    if (layer.node.op != Op::concat) {
      plan.layers.push_back(std::move(layer));
      continue;
    }
    for (const auto& [input, part] : parts_of(graph, layer.node, plan.places[layer.output])) {
      if (plan.places[input] == part) continue;
      Layer& copy = plan.layers.emplace_back(layer);
      copy.node.inputs = {input};
      copy.in.channels = copy.out.channels = graph.nodes[input].channels;
      copy.output = static_cast<NodeId>(plan.places.size());
      plan.places.push_back(part);
    }
  }
}

// The buffers that a layer reads or writes.
std::vector<int> buffers_of(const Plan& plan, const Layer& layer) {
  std::vector<int> buffers{plan.places[layer.output].buffer};
  for (const NodeId input : layer.node.inputs) buffers.push_back(plan.places[input].buffer);
  return buffers;
}

std::vector<Chain> find_chains(const Plan& plan) {
  std::vector<int> uses(plan.buffers.size());
  for (const Layer& layer : plan.layers) {
    for (const int buffer : buffers_of(plan, layer)) ++uses[buffer];
  }
  for (const NodeId output : plan.outputs) ++uses[plan.places[output].buffer];
  const auto in_bands = [&](int i) {
    return plan.traits[i].division == Division::rows && plan.layers[i].out.height > 1;
  };
  const auto feeds_next = [&](int i) {
    const Layer& layer = plan.layers[i];
    return in_bands(i) && in_bands(i + 1) && plan.layers[i + 1].node.inputs.front() == layer.output &&
           uses[plan.places[layer.output].buffer] == 2 && layer.out.size() > cached_words;
  };
  std::vector<Chain> chains;
  for (int i = 0; i < std::ssize(plan.layers); ++i) {
    const bool joins = i > 0 && feeds_next(i - 1) &&
                       band_ends(plan, {chains.back().first, i + 1}).front() <= most_band_words;
    if (!joins) chains.push_back({i, i});
    ++chains.back().end;
  }
  return chains;
}

// A weight must be used on some 8 rows for each lane to hide the time that it takes to fetch.
int pictures_wanted(const Traits& traits, int lanes) {
  if (traits.packed_words <= cached_words) return 1;
  const unsigned pictures = divide_up(8 * lanes, traits.product_rows);
  return std::min(static_cast<int>(std::bit_ceil(pictures)), most_pictures);
}

void find_phases(Plan& plan, int lanes) {
  plan.phases.emplace_back();
  for (const Chain& chain : find_chains(plan)) {
    const int pictures = pictures_wanted(plan.traits[chain.first], lanes);
    if (pictures > plan.phases.back().pictures) plan.phases.push_back({pictures});
    plan.phases.back().chains.push_back(chain);
  }
}

// The chains during which each buffer is in use. Also sets how many pictures it holds.
std::vector<Range> find_lifetimes(Plan& plan) {
  std::vector<Range> lifetimes(plan.buffers.size());
  int now = 0;
  const auto use = [&](NodeId id, int pictures) {
    const int index = plan.places[id].buffer;
    int& held = plan.buffers[index].pictures;
    // A buffer that outlasts its phase fills up while all the earlier chains run again.
    if (held != pictures) lifetimes[index].first = held == 0 ? now : 0;
    lifetimes[index].end = now + 1;
    held = pictures;
  };
  for (const Phase& phase : plan.phases) {
    for (const Chain& chain : phase.chains) {
      for (int i = chain.first; i < chain.end; ++i) {
        const size_t along_chain = i > chain.first ? 1 : 0;
        for (const NodeId input : plan.layers[i].node.inputs | std::views::drop(along_chain))
          use(input, phase.pictures);
      }
      use(plan.layers[chain.end - 1].output, phase.pictures);
      ++now;
    }
  }
  for (const NodeId output : plan.outputs) use(output, plan.phases.back().pictures);
  return lifetimes;
}

size_t end_of(const Buffer& buffer) {
  const size_t size = buffer.shape.pixels() * buffer.stride * buffer.pictures;
  return buffer.offset + (size + slack - 1) / slack * slack;
}

// Puts each buffer at the lowest offset that is free throughout its life.
void allocate(Plan& plan) {
  const std::vector<Range> lifetimes = find_lifetimes(plan);
  std::vector<int> placed;  // by offset
  for (int index = static_cast<int>(plan.buffers.size()); index-- > 0;) {
    Buffer& buffer = plan.buffers[index];
    for (const int other : placed) {
      if (lifetimes[other].end <= lifetimes[index].first || lifetimes[index].end <= lifetimes[other].first)
        continue;
      if (end_of(buffer) <= plan.buffers[other].offset) break;
      buffer.offset = std::max(buffer.offset, end_of(plan.buffers[other]));
    }
    const auto offset = [&](int i) { return plan.buffers[i].offset; };
    placed.insert(std::ranges::upper_bound(placed, buffer.offset, {}, offset), index);
    plan.arena_size = std::max(plan.arena_size, end_of(buffer));
  }
}

}  // namespace

int band_height(const Plan& plan, Chain chain) {
  return divide_up(band_pixels, plan.layers[chain.end - 1].out.width);
}

std::vector<size_t> band_ends(const Plan& plan, Chain chain) {
  std::vector<size_t> ends(chain.size());
  int rows = band_height(plan, chain);
  for (int i = chain.size() - 1; i > 0; --i) {
    const Layer& reader = plan.layers[chain.first + i];
    const int stride = plan.buffers[plan.places[reader.node.inputs.front()].buffer].stride;
    rows = std::min(rows_under(reader, {0, rows}).size(), reader.in.height);
    ends[i - 1] = ends[i] + round_up(rows * reader.in.width * stride, slack);
  }
  return ends;
}

Plan::Plan(const Network& network, int size, Precision precision) {
  const Kernels& kernels = best_kernels();
  const Graph graph = simplify_for_inference(network.graph);
  check_weights(graph, network.weights, "the network");
  outputs = graph.outputs;
  const std::vector<Shape> shapes = infer_shapes(graph, size);
  for (const NodeId output : outputs) output_shapes.push_back(shapes[output]);
  std::vector<Layer> fused = fuse(graph, network.weights, size);
  place_maps(*this, graph, fused, kernels.lanes);
  list_layers(*this, graph, std::move(fused));
  steps = make_steps(layers, network, kernels, precision);
  for (const std::unique_ptr<Step>& step : steps) traits.push_back(step->traits());
  find_phases(*this, kernels.lanes);
  allocate(*this);
}

}  // namespace arsl::cpu
