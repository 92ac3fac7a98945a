#include "inputs/inputs.h"

#include "core/safetensors.h"

namespace arsl {
namespace {

using nlohmann::json;

std::string key_of(const std::string& label, const fs::path& path) {
  return label + "/" + path.stem().string();
}

// For a table whose first columns are path and label. A fourth is a confidence.
Facts rows_of(const fs::path& file) {
  Facts facts;
  for (const CsvRow& row : read_csv(file).rows) {
    Fact& fact = facts[key_of(row[1], row[0])] = {row.size() > 2 ? row[2] : ""};
    if (row.size() > 3) fact.numbers = {std::stof(row[3])};
  }
  return facts;
}

// The hash of its pixels stands for a picture, since layouts and names differ.
Facts prepared_in(const fs::path& out) {
  Facts facts;
  for (const auto& [path, bytes] : contents_of(out)) {
    if (path != "sheet.png") facts[hash_hex(bytes)].text += path.stem();
  }
  return facts;
}

Facts features_in(const fs::path& out) {
  const SafetensorsReader file(out / "f.safetensors");
  const Tensor features = file.floats("features");
  const std::vector<int64_t> labels = file.integers("labels");
  const CsvTable table = read_csv(out / "f.csv");
  Facts facts;
  for (size_t i = 0; i < table.rows.size(); ++i) {
    facts[key_of(table.rows[i][1], table.rows[i][0])] = {std::to_string(labels.at(i)),
                                                         {features.row(i).begin(), features.row(i).end()}};
  }
  return facts;
}

Facts audit_in(const fs::path& out) {
  const json audit = json::parse(read_file(out / "audit.json"));
  return {{"classes", {audit.at("classes").dump()}}, {"pictures", {audit.at("pictures").dump()}}};
}

Facts run_in(const fs::path& out) {
  const fs::path run = fs::directory_iterator(out / "runs")->path();
  Facts facts = rows_of(run / "predictions.csv");
  facts["confusion"] = {read_file(run / "confusion.csv")};
  const CsvTable history = read_csv(run / "history.csv");
  for (const CsvRow& row : history.rows)
    facts["losses"].numbers.push_back(std::stof(row[history.column("train_loss")]));
  return facts;
}

Facts predictions_for(const fs::path& model, const fs::path& folder) {
  Arguments arguments{"predict", model};
  for (const auto& [path, bytes] : contents_of(folder)) arguments.push_back(folder / path);
  Facts facts;
  for (const json& answer : arsl_json(arguments)) {
    const fs::path path = answer["path"].get<std::string>();
    facts[key_of(path.parent_path().filename(), path)] = {answer["label"],
                                                          {answer["confidence"].get<float>()}};
  }
  return facts;
}

const std::map<std::string, std::function<Facts(const fs::path& out)>> fact_finders{
    {"prepare", prepared_in},
    {"split", [](const fs::path& out) { return rows_of(out / "split.csv"); }},
    {"extract", features_in},
    {"audit", audit_in},
    {"run", run_in},
    {"evaluate", [](const fs::path& out) { return rows_of(out / "predictions-1.csv"); }}};

}  // namespace

std::map<fs::path, std::string> contents_of(const fs::path& folder) {
  std::map<fs::path, std::string> contents;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) contents[entry.path().lexically_relative(folder)] = read_file(entry);
  }
  return contents;
}

std::string first_difference(const Facts& found, const Facts& expected) {
  if (found.size() != expected.size()) return fmt::format("{} facts, not {}", found.size(), expected.size());
  const auto is_near = [](float a, float b) { return std::abs(a - b) <= 1e-4F * (1 + std::abs(b)); };
  for (const auto& [key, fact] : expected) {
    if (!found.contains(key)) return key + " is missing";
    const Fact& other = found.at(key);
    if (other.text != fact.text) return fmt::format("{} is {}, not {}", key, other.text, fact.text);
    if (!std::ranges::equal(other.numbers, fact.numbers, is_near)) return key + " has other numbers";
  }
  return "";
}

Arguments Inputs::command(const std::string& name, const fs::path& dataset, const fs::path& out) {
  if (name == "prepare") return {name, dataset, "--size", "32", "--out", out};
  if (name == "split")
    return {name, dataset, "--method", "blocked", "--ratio", "50:25:25", "--out", out / "split.csv"};
  if (name == "extract") {
    return {name,     dataset,  "--backbone", "mobilenetv2", "--weights",
            "random", "--size", "32",         "--out",       out / "f.safetensors"};
  }
  if (name == "train") {
    const fs::path features = new_folder();
    arsl_output(command("extract", dataset, features));
    return {name, features / "f.safetensors", config, "--out", out};
  }
  if (name == "run") return {name, config, "dataset=" + dataset.string(), "--out", out};
  if (name == "evaluate") return {name, model(), dataset, "--out", out};
  return {name, dataset, "--out", out};
}

std::map<std::string, Facts> Inputs::facts_of(const fs::path& dataset, const fs::path& files,
                                              const Arguments& options) {
  const fs::path out = new_folder();
  std::map<std::string, Facts> facts;
  for (const std::string& name : readers) {
    arsl_output(command(name, dataset, out / name) + (name == "audit" ? Arguments() : options));
    facts[name] = fact_finders.at(name)(out / name);
  }
  arsl_output({"train", out / "extract/f.safetensors", config, "--out", out / "train"});
  facts["train"] = run_in(out / "train");
  if (!files.empty()) facts["predict"] = predictions_for(model(), files);
  return facts;
}

void Inputs::expect_same(const std::map<std::string, Facts>& found,
                         const std::map<std::string, Facts>& expected) {
  for (const auto& [name, facts] : found) {
    EXPECT_FALSE(facts.empty()) << name;
    EXPECT_EQ(first_difference(facts, expected.at(name)), "") << name;
  }
}

const fs::path& Inputs::model() {
  if (model_.empty())
    model_ = run_folders(
                 command("run", write_block_pictures(new_folder(), classes, per_class, 1000), new_folder()))
                 .at(0);
  return model_;
}

}  // namespace arsl
