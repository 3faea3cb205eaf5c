#include "cli/campaign_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"
#include "kernel/support/syntax/toml_file.h"
#include "kernel/support/text.h"

namespace assay::cli {
namespace {

using syntax::TomlField;

/// Of a kind that cannot use them all.
const std::map<JobKind, std::set<std::string>> keys_by_kind{
    {JobKind::Verify,
     {"model", "properties", "property", "select", "const", "assume", "engine", "arithmetic", "memory",
      "depth"}},
    {JobKind::Argue,
     {"argument", "const", "seed", "confidence", "epsilon", "runs", "arithmetic", "memory", "depth"}},
    {JobKind::Tesl, {"spec", "count", "steps", "seed", "memory"}}};
const std::set<std::string> non_check_keys{"argument", "assume", "engine", "arithmetic", "memory",
                                           "depth",    "spec",   "count",  "steps"};

class CampaignFileReader {
 public:
  explicit CampaignFileReader(const Source& source)
      : file_(source), folder_(std::filesystem::path(source.name).parent_path()) {}

  CampaignFile read() {
    JobEntry defaults;
    const toml::array* jobs = nullptr;
    file_.for_each_field(file_.root(), errors_, [&](const TomlField& field) {
      if (field.key == "job" && field.value.is_array_of_tables()) {
        jobs = field.value.as_array();
      } else if (field.key == "job") {
        reject(field.key_span, "each job begins with [[job]], in double brackets");
      } else {
        set_option(defaults, field, {"job"});
      }
    });
    CampaignFile file{std::exchange(defaults.options.input.seed, {}),
                      std::exchange(defaults.options.family_wise, false)};
    if (jobs == nullptr) {
      errors_.throw_if_any();
      reject(fmt::format("'{}' has no job", file_.text().source->name), "each begins with [[job]]");
    }
    if (jobs->size() > max_jobs)
      reject(fmt::format("'{}' has more than the limit of {} jobs", file_.text().source->name, max_jobs));
    for (const toml::node& job : *jobs)
      errors_.attempt([&] { file.jobs.push_back(read_job(*job.as_table(), defaults)); });
    errors_.throw_if_any();
    assign_default_names(file.jobs);
    return file;
  }

 private:
  static OptionValue option_value_of(const TomlField& field) {
    return {field.key, field.value.is_string() ? field.as_string() : std::string(field.value_span.text()),
            field.value_span};
  }

  std::vector<OptionValue> option_values_of(const TomlField& field) const {
    std::vector<OptionValue> values;
    std::ranges::transform(file_.items_of(field), std::back_inserter(values), option_value_of);
    return values;
  }

  std::string path_of(const TomlField& field) const { return (folder_ / field.as_string()).string(); }

  void set_model(InputOptions& input_options, const TomlField& field) const {
    const std::vector<TomlField> files = file_.items_of(field);
    if (files.empty()) reject(field.value_span, "model needs a file");
    input_options.model = path_of(files.front());
    input_options.word_files.clear();
    for (const TomlField& part : std::span(files).subspan(1))
      input_options.word_files.push_back(path_of(part));
  }

  void set_option(JobEntry& job, const TomlField& field, const StringList& other_keys) const {
    if (field.key == "const") job.constants = field.key_span;
    if (field.key == "property") job.properties = field.key_span;
    CheckOptions& options = job.options;
    InputOptions& input_options = options.input;
    const std::map<std::string, std::function<void()>> setters{
        {"model", [&] { set_model(input_options, field); }},
        {"properties", [&] { input_options.property_file = path_of(field); }},
        {"property", [&] { input_options.properties = file_.strings_of(field); }},
        {"select", [&] { input_options.names = file_.strings_of(field); }},
        {"const", [&] { input_options.constants = file_.constants_of(field); }},
        {"seed", [&] { input_options.seed = option_value_of(field); }},
        {"max_steps", [&] { input_options.max_steps = option_value_of(field); }},
        {"horizon", [&] { input_options.horizon = option_value_of(field); }},
        {"epsilon", [&] { options.precision.epsilon = option_value_of(field); }},
        {"runs", [&] { options.precision.runs = option_value_of(field); }},
        {"relative", [&] { options.precision.relative = field.as_bool(); }},
        {"confidence", [&] { options.confidence = option_value_of(field); }},
        {"family_wise", [&] { options.family_wise = field.as_bool(); }},
        {"method", [&] { options.method = option_value_of(field); }},
        {"reward_bound", [&] { options.reward_bound = option_value_of(field); }},
        {"keep_verdicts", [&] { options.keep_verdicts = field.as_bool(); }},
        {"lanes", [&] { options.lanes = option_value_of(field); }},
        {"indifference", [&] { options.indifference = option_value_of(field); }},
        {"distribution", [&] { options.distribution = field.as_bool(); }},
        {"quantile", [&] { options.quantiles = option_values_of(field); }},
        {"rare", [&] { options.rare = field.as_bool(); }},
        {"importance", [&] { options.importance = field.as_string(); }},
        {"scheduler", [&] { input_options.scheduler = option_value_of(field); }},
        {"length", [&] { options.length = option_value_of(field); }},
        {"effort", [&] { options.effort = option_value_of(field); }},
        {"argument", [&] { job.argument = path_of(field); }},
        {"assume", [&] { job.assumptions = file_.strings_of(field); }},
        {"engine", [&] { job.engine = option_value_of(field); }},
        {"arithmetic", [&] { job.arithmetic = option_value_of(field); }},
        {"memory", [&] { job.budget.memory = option_value_of(field); }},
        {"depth", [&] { job.budget.depth = option_value_of(field); }},
        {"spec", [&] { job.tesl.file = path_of(field); }},
        {"count", [&] { job.tesl.counted = file_.strings_of(field); }},
        {"steps", [&] { job.tesl.steps = option_value_of(field); }},
    };
    if (const auto setter = setters.find(field.key); setter != setters.end()) {
      setter->second();
      return;
    }
    StringList known = keys_of(setters);
    known.insert(known.end(), other_keys.begin(), other_keys.end());
    reject_unknown_key(field, known);
  }

  /// Names become HDF5 groups and words of commands.
  static bool is_name_character(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c >= 0x80;
  }

  std::string name_of(const TomlField& field) {
    const std::string name = field.as_string();
    if (name.empty() || name.size() > 200 || name[0] == '.' || name[0] == '-' ||
        !std::ranges::all_of(name, is_name_character)) {
      reject(field.value_span,
             "a job's name has up to 200 letters, digits, '_', '-' and '.', and begins with neither of the "
             "last two");
    }
    if (!names_.insert(name).second)
      reject(field.value_span, fmt::format("there is already a job '{}'", name));
    return name;
  }

  JobKind kind_of(const toml::table& job) const {
    const std::map<std::string, JobKind> kinds{{"check", JobKind::Check},
                                               {"verify", JobKind::Verify},
                                               {"argue", JobKind::Argue},
                                               {"tesl", JobKind::Tesl}};
    JobKind kind = JobKind::Check;
    for (const TomlField& field : file_.fields_of(job)) {
      if (field.key == "argument") kind = JobKind::Argue;
      if (field.key == "spec") kind = JobKind::Tesl;
      if (field.key != "kind") continue;
      if (const auto known = kinds.find(lower_case(field.as_string())); known != kinds.end())
        return known->second;
      reject(field.value_span, fmt::format("jobs of the kind '{}' are not supported", field.as_string()),
             "the kinds are 'check', 'verify', 'argue' and 'tesl'");
    }
    return kind;
  }

  JobEntry read_job(const toml::table& table, const JobEntry& defaults) {
    JobEntry job = defaults;
    job.span = file_.span_of(table.source());
    const PrecisionOptions& default_precision = defaults.options.precision;
    job.options.precision = {.relative = default_precision.relative};
    bool says_relative = false;
    job.kind = kind_of(table);
    file_.for_each_field(table, errors_, [&](const TomlField& field) {
      says_relative = says_relative || field.key == "relative";
      if (field.key == "name") job.name = name_of(field);
      if (field.key == "name" || field.key == "kind") return;
      set_option(job, field, {"name", "kind"});
      if (job.kind == JobKind::Check ? non_check_keys.contains(field.key)
                                     : !keys_by_kind.at(job.kind).contains(field.key))
        reject(field.key_span, fmt::format("a job of this kind takes no '{}'", field.key),
               R"(the kinds are "check", which is the default, "verify", "argue" and "tesl")");
    });
    if (job.kind == JobKind::Argue) {
      if (job.argument.empty()) reject(job.span, "this job has no argument", R"(add argument = "FILE")");
      return job;
    }
    if (job.kind == JobKind::Tesl) {
      if (!job.tesl.file) reject(job.span, "this job has no specification", R"(add spec = "FILE")");
      return job;
    }
    // A job's own way of stopping replaces the default one.
    PrecisionOptions& own = job.options.precision;
    if (own.runs && !own.epsilon && !says_relative) own.relative = false;
    if (!own.epsilon && (!own.runs || own.relative)) own.epsilon = default_precision.epsilon;
    if (!own.runs && (own.relative ? default_precision.relative : !own.epsilon))
      own.runs = default_precision.runs;
    if (job.options.input.model.empty()) reject(job.span, "this job has no model", R"(add model = "FILE")");
    return job;
  }

  /// After their models.
  void assign_default_names(std::vector<JobEntry>& jobs) {
    for (JobEntry& job : jobs) {
      if (!job.name.empty()) continue;
      std::string stem = job.kind == JobKind::Argue ? std::filesystem::path(job.argument).stem().stem()
                                                    : std::filesystem::path(job.options.input.model).stem();
      if (job.kind == JobKind::Tesl) stem = std::filesystem::path(*job.tesl.file).stem();
      std::ranges::replace_if(
          stem, [](char c) { return c == '.' || !is_name_character(static_cast<unsigned char>(c)); }, '_');
      job.name = stem;
      for (int copy = 2; job.name.empty() || !names_.insert(job.name).second; ++copy)
        job.name = fmt::format("{}-{}", stem, copy);
    }
  }

  syntax::TomlFile file_;
  std::filesystem::path folder_;

  std::set<std::string> names_;
  Diagnostics errors_;
};

}  // namespace

CampaignFile read_campaign_file(const Source& source) { return CampaignFileReader(source).read(); }

}  // namespace assay::cli
