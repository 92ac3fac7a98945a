#include "model/fit.h"

#include "data/leakage.h"
#include "engine/mirroring.h"
#include "graph/parameters.h"
#include "graph/shapes.h"
#include "graph/surgery.h"
#include "learn/libtorch.h"
#include "model/batch_source.h"
#include "model/fitting.h"

namespace arsl {
namespace {

// Beyond this, the frozen part's maps are computed again in each epoch instead of being kept.
constexpr double most_remembered_bytes = 4e9;

using Outputs = std::function<std::vector<Tensor>(const Tensors& weights, std::span<const size_t> samples)>;

std::vector<int> labels_of(const Dataset& dataset, std::span<const size_t> samples) {
  std::vector<int> labels;
  labels.reserve(samples.size());
  for (const size_t sample : samples) labels.push_back(dataset.samples[sample].label);
  return labels;
}

Objective objective_for(const FitTask& task, const FitOptions& options) {
  const auto classes = static_cast<int>(task.dataset.classes.size());
  return {options.loss, static_cast<float>(options.label_smoothing),
          static_cast<float>(options.reconstruction_weight),
          options.balance_classes
              ? balanced_weights(labels_of(task.dataset, samples_in(task.split, Part::train)), classes)
              : std::vector<float>(classes, 1)};
}

BatchSource augmented_outputs(const Network& frozen, const FitTask& task, const FitOptions& options) {
  const size_t samples = std::ranges::count(task.split, Part::train);
  return frozen_outputs(frozen, task.extraction, *task.examples.pictures,
                        std::bind_front(augmentation_at, options, samples),
                        Random(options.seed).derive("augment"));
}

Network new_head(const FitTask& task, const FitOptions& options, int features) {
  const Graph graph = head_graph(options.head, features, static_cast<int>(task.dataset.classes.size()));
  return {graph, random_weights(graph, Random(options.seed).derive("head"))};
}

// The teacher's members see the very pictures that the student does, since augmentation is seeded.
std::vector<BatchSource> teachers_of(const FitTask& task, const FitOptions& options) {
  std::vector<BatchSource> teachers;
  if (task.teacher == nullptr) return teachers;
  for (const Classifier& member : task.teacher->members)
    teachers.push_back(augmented_outputs(assemble(member), task, options));
  return teachers;
}

Tensor teaching(const std::vector<BatchSource>& teachers, std::span<const size_t> samples, int64_t step) {
  std::vector<Tensor> probabilities;
  std::vector<Tensor> logits;
  for (const BatchSource& teacher : teachers) {
    teacher(samples, step, logits);
    probabilities.push_back(softmax(logits.front()));
  }
  return vote(probabilities, Vote::soft).probabilities;
}

// A recording of n pictures counts as much as √n single ones.
std::vector<double> burst_chances(const FitTask& task) {
  const std::vector<int> groups = recording_groups(task.dataset);
  const std::vector<size_t> samples = samples_in(task.split, Part::train);
  std::map<int, double> sizes;
  for (const size_t sample : samples) ++sizes[groups[sample]];
  std::vector<double> chances;
  chances.reserve(samples.size());
  for (const size_t sample : samples) chances.push_back(1 / std::sqrt(sizes[groups[sample]]));
  return chances;
}

Trained run_training(const FitTask& task, const FitOptions& options, Learner& learner,
                     const BatchSource& source, const Outputs& outputs) {
  const Objective objective = objective_for(task, options);
  const std::vector<size_t> validation = samples_in(task.split, Part::validation);
  const std::vector<BatchSource> teachers = teachers_of(task, options);
  Training training = training_for(task, options);
  training.load_batch = [&](std::span<const size_t> samples, int64_t step, Batch& batch) {
    source(samples, step, batch.inputs);
    batch.labels = labels_of(task.dataset, samples);
    if (!teachers.empty()) batch.taught = teaching(teachers, samples, step);
  };
  training.validate = [&](const Tensors& weights) {
    Tally tally;
    evaluate_objective(objective, outputs(weights, validation), labels_of(task.dataset, validation), tally);
    return tally.figures("val");
  };
  return train(learner, training, options.train);
}

Fitted finish(const FitTask& task, const Graph& whole, Trained trained) {
  return fitted_from(task, first_output_only(whole), std::move(trained), parameter_count(whole));
}

BatchSource standardised(const BatchSource& source, const std::optional<Standardiser>& standardiser) {
  if (!standardiser) return source;
  return [=](std::span<const size_t> samples, int64_t step, std::vector<Tensor>& inputs) {
    source(samples, step, inputs);
    standardiser->apply(inputs.front());
  };
}

Network standardised(Network network, const std::optional<Standardiser>& standardiser) {
  if (!standardiser) return network;
  network.graph = chain(network.graph, standardiser->network().graph);
  network.weights.merge(standardiser->network().weights);
  return network;
}

// A head is too small to gain from a narrower type.
EngineOptions head_engine(const FitTask& task) { return {.device = task.extraction.engine.device}; }

Trained train_head(const FitTask& task, const FitOptions& options, const Network& head,
                   const std::optional<Standardiser>& standardiser, const Outputs& outputs) {
  const Objective objective = objective_for(task, options);
  const EngineOptions& engine = task.extraction.engine;
  if (options.augment.any() && engine.kind == EngineKind::libtorch) {
    const auto [ahead, learner] = learning_behind(standardised(task.extraction.network(), standardiser), head,
                                                  objective, options.update, engine);
    return run_training(task, options, *learner, augmented_outputs(ahead, task, options), outputs);
  }
  const auto learner = engine.device == "cpu"
                           ? make_dense_learner(head, objective, options.update)
                           : make_torch_learner(head, objective, options.update, head_engine(task));
  const BatchSource source = options.augment.any()
                                 ? augmented_outputs(task.extraction.network(), task, options)
                                 : feature_rows(*task.examples.features);
  return run_training(task, options, *learner, standardised(source, standardiser), outputs);
}

Fitted fit_head(const FitTask& task, const FitOptions& options) {
  const Tensor& features = *task.examples.features;
  const Network head = new_head(task, options, static_cast<int>(features.row_size()));
  std::optional<Standardiser> standardiser;
  if (options.head.standardise) standardiser.emplace(features, samples_in(task.split, Part::train));

  const EngineOptions engine = head_engine(task);
  const bool on_cpu = engine.device == "cpu";
  const auto outputs = [=, graph = head.graph](const Tensors& weights, const Tensor& rows,
                                               std::span<const size_t> samples) {
    return infer(on_cpu ? dense_inference(graph, weights) : torch_inference({graph, weights}, engine),
                 standardised(feature_rows(rows), standardiser), samples);
  };
  Trained trained = train_head(task, options, head, standardiser, [&](const Tensors& weights, auto samples) {
    return outputs(weights, features, samples);
  });
  const Tensors weights = trained.weights;

  Graph whole = head.graph;
  if (standardiser) {
    whole = chain(standardiser->network().graph, whole);
    trained.weights.merge(standardiser->network().weights);
  }
  if (const std::string& backbone = task.extraction.weights.backbone; !backbone.empty()) {
    whole = chain(find_backbone(backbone).graph(), whole);
  }
  Fitted fitted = finish(task, whole, std::move(trained));
  fitted.outputs = [=](const Examples& examples, std::span<const size_t> samples) {
    return outputs(weights, *examples.features, samples);
  };
  return fitted;
}

bool worth_remembering(const Graph& frozen, int size, size_t samples) {
  const std::vector<Shape> shapes = infer_shapes(frozen, size);
  double bytes = 0;
  for (const NodeId output : frozen.outputs)
    bytes += static_cast<double>(samples * shapes[output].size() * sizeof(float));
  return frozen.nodes.size() > 1 && bytes <= most_remembered_bytes;
}

Fitted fine_tune(const FitTask& task, const FitOptions& options) {
  const Extraction& extraction = task.extraction;
  Network whole = extraction.network();
  Network head = new_head(task, options, whole.graph.output_channels());
  whole.graph = chain(whole.graph, head.graph);
  whole.weights.merge(head.weights);
  const Cut halves = cut(whole.graph, start_of_stage(whole.graph, options.finetune_from));

  const auto whole_outputs = [whole, extraction](bool mirrored, Tensors weights, const Examples& examples,
                                                 std::span<const size_t> samples) {
    weights.insert(whole.weights.begin(), whole.weights.end());
    const int size = extraction.prepare.size;
    auto engine = make_engine({whole.graph, std::move(weights)}, size, extraction.engine);
    if (mirrored) engine = with_mirroring(std::move(engine), size);
    return engine->run(select(*examples.pictures, samples), nullptr);
  };
  Outputs outputs = [&](const Tensors& weights, auto samples) {
    return whole_outputs(false, weights, task.examples, samples);
  };
  const Network front{halves.front, whole.weights};
  const Network back{halves.back, whole.weights};
  const Objective objective = objective_for(task, options);

  std::vector<size_t> used = samples_in(task.split, Part::train);
  std::ranges::copy(samples_in(task.split, Part::validation), std::back_inserter(used));
  const bool remembers =
      !options.augment.any() && worth_remembering(front.graph, extraction.prepare.size, used.size());
  const Learning learning =
      remembers ? Learning{front, make_torch_learner(back, objective, options.update, extraction.engine)}
                : learning_behind(front, back, objective, options.update, extraction.engine);
  BatchSource source = augmented_outputs(learning.ahead, task, options);
  if (remembers) {
    source = remembered(source, used);
    outputs = [&](const Tensors& weights, auto samples) {
      return infer(torch_inference({halves.back, weights}, extraction.engine), source, samples);
    };
  }
  const Trained trained = run_training(task, options, *learning.learner, source, outputs);

  Fitted fitted = finish(task, whole.graph, trained);
  fitted.classifier.mirrored = options.mirror_at_test;
  fitted.outputs = std::bind_front(whole_outputs, options.mirror_at_test, trained.weights);
  return fitted;
}

}  // namespace

Training training_for(const FitTask& task, const FitOptions& options) {
  return {.samples = samples_in(task.split, Part::train),
          .chances = options.sample_by_burst ? burst_chances(task) : std::vector<double>(),
          .score = options.score(),
          .random = Random(options.seed).derive("train"),
          .checkpoint = task.checkpoint,
          .progress = task.progress};
}

AugmentOptions augmentation_at(const FitOptions& options, size_t samples, int64_t step) {
  AugmentOptions now = options.augment;
  const double epochs_left =
      options.train.epochs -
      static_cast<double>(step) / static_cast<double>(steps_per_epoch(options.train, samples));
  if (epochs_left >= options.fading_epochs) return now;
  // Mirroring stays, since either hand may sign.
  for (double* amount : {&now.shift, &now.rotation, &now.zoom, &now.shear, &now.stretch, &now.brightness,
                         &now.contrast, &now.gamma, &now.colour, &now.blur, &now.background})
    *amount *= epochs_left / options.fading_epochs;
  return now;
}

Learning learning_behind(const Network& frozen, const Network& network, const Objective& objective,
                         const UpdateRule& rule, const EngineOptions& engine) {
  if (engine.kind != EngineKind::libtorch || frozen.graph.nodes.size() == 1)
    return {frozen, make_torch_learner(network, objective, rule, engine)};
  return {{cut(frozen.graph, 1).front, {}},
          make_torch_learner_behind(&frozen, network, objective, rule, engine)};
}

Fitted fitted_from(const FitTask& task, Graph kept, Trained trained, size_t parameters) {
  const Extraction& extraction = task.extraction;
  Classifier classifier{
      extraction.prepare, std::move(kept), extraction.scales, {}, extraction.engine.precision};
  for (const Parameter& parameter : parameters_of(classifier.graph)) {
    if (auto tensor = trained.weights.extract(parameter.name)) {
      classifier.trained.insert(std::move(tensor));
    } else {
      classifier.frozen = extraction.weights;
    }
  }
  return {std::move(classifier), std::move(trained.history), trained.best_epoch, trained.seconds, parameters};
}

Fitted fit(const FitTask& task, const FitOptions& options) {
  if (options.detects()) return fit_detector(task, options);
  return options.fine_tunes() ? fine_tune(task, options) : fit_head(task, options);
}

}  // namespace arsl
