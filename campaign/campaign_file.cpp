#include "campaign/campaign_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "campaign/option_parsers.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/match.h"
#include "kernel/support/spelling.h"
#include "kernel/support/syntax/toml_file.h"
#include "kernel/support/text.h"

namespace assay::campaign {
namespace {

using syntax::TomlField;

enum class JobKind : std::uint8_t { Check, Verify, Argue, Tesl };

/// The values of all keys of a job or of the file's defaults, before its kind selects from them.
struct JobFields {
  CheckOptions check;
  std::string argument;
  StringList assumptions;
  std::optional<verify::EngineKind> engine;
  std::optional<logic::Arithmetic> arithmetic;
  BudgetOptions budget;
  TeslOptions tesl;
  std::map<std::string, Span, std::less<>> key_spans;
};

/// The keys that each kind of job accepts. A check accepts all keys except `non_check_keys`.
const std::map<JobKind, std::set<std::string>> keys_by_kind{
    {JobKind::Verify,
     {"model", "properties", "property", "select", "const", "assume", "engine", "arithmetic", "memory",
      "depth"}},
    {JobKind::Argue,
     {"argument", "const", "seed", "confidence", "epsilon", "runs", "arithmetic", "memory", "depth"}},
    {JobKind::Tesl, {"spec", "count", "steps", "seed", "memory"}}};
const std::set<std::string> non_check_keys{"argument", "assume", "engine", "arithmetic",
                                           "depth",    "spec",   "count",  "steps"};

class CampaignFileReader {
 public:
  explicit CampaignFileReader(const Source& source)
      : file_(source), folder_(std::filesystem::path(source.name).parent_path()) {}

  CampaignFile read() {
    JobFields defaults;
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
    CampaignFile file{std::exchange(defaults.check.input.seed, {}),
                      std::exchange(defaults.check.family_wise, false)};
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

  std::vector<double> fractions_of(const TomlField& field) const {
    std::vector<double> fractions;
    for (const TomlField& item : file_.items_of(field))
      fractions.push_back(option_value_of(item).within(valid::fraction));
    return fractions;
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

  void set_scheduler(InputOptions& input_options, const TomlField& field) const {
    parse_scheduler(option_value_of(field), input_options);
    if (input_options.scheduler_file) input_options.scheduler_file = path_of(field);
  }

  void set_option(JobFields& job, const TomlField& field, const StringList& other_keys) const {
    job.key_spans[field.key] = field.key_span;
    CheckOptions& check = job.check;
    InputOptions& input = check.input;
    const auto value = [&] { return option_value_of(field); };
    const std::map<std::string, std::function<void()>> setters{
        {"model", [&] { set_model(input, field); }},
        {"properties", [&] { input.property_file = path_of(field); }},
        {"property", [&] { input.properties = file_.strings_of(field); }},
        {"select", [&] { input.names = file_.strings_of(field); }},
        {"const", [&] { input.constants = file_.constants_of(field); }},
        {"seed", [&] { input.seed = value().within(valid::natural); }},
        {"max_steps", [&] { input.max_steps = value().within(valid::max_steps); }},
        {"horizon", [&] { input.horizon = value(); }},
        {"scheduler", [&] { set_scheduler(input, field); }},
        {"epsilon", [&] { check.precision.epsilon = value().within(valid::positive); }},
        {"runs", [&] { check.precision.runs = value().within(valid::runs); }},
        {"relative", [&] { check.precision.relative = field.as_bool(); }},
        {"confidence", [&] { check.confidence = value().within(valid::fraction); }},
        {"family_wise", [&] { check.family_wise = field.as_bool(); }},
        {"method", [&] { check.method = parse_method(value()); }},
        {"reward_bound", [&] { check.reward_bound = value().within(valid::positive); }},
        {"keep_verdicts", [&] { check.keep_verdicts = field.as_bool(); }},
        {"lanes", [&] { check.lanes = parse_lanes(value()); }},
        {"indifference", [&] { check.indifference = value().within(valid::indifference); }},
        {"distribution", [&] { check.distribution = field.as_bool(); }},
        {"quantile", [&] { check.quantiles = fractions_of(field); }},
        {"rare", [&] { check.rare = field.as_bool(); }},
        {"importance", [&] { check.importance = field.as_string(); }},
        {"length", [&] { check.length = value().within(valid::positive); }},
        {"effort", [&] { check.effort = value().within(valid::effort); }},
        {"argument", [&] { job.argument = path_of(field); }},
        {"assume", [&] { job.assumptions = file_.strings_of(field); }},
        {"engine", [&] { job.engine = parse_engine(value()); }},
        {"arithmetic", [&] { job.arithmetic = parse_arithmetic(value()); }},
        {"memory", [&] { check.memory = job.budget.memory = parse_memory(value()); }},
        {"depth", [&] { job.budget.depth = value().within(valid::search_depth); }},
        {"spec", [&] { job.tesl.file = path_of(field); }},
        {"count", [&] { job.tesl.counted = file_.strings_of(field); }},
        {"steps", [&] { job.tesl.steps = value().within(valid::counted_instants); }},
    };
    if (const auto setter = setters.find(field.key); setter != setters.end()) {
      setter->second();
      return;
    }
    StringList known = keys_of(setters);
    known.insert(known.end(), other_keys.begin(), other_keys.end());
    reject_unknown_key(field, known);
  }

  /// A job's name is restricted, because it becomes an HDF5 group and an argument of commands.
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

  JobEntry read_job(const toml::table& table, const JobFields& defaults) {
    JobEntry entry{.span = file_.span_of(table.source())};
    JobFields job = defaults;
    const PrecisionOptions& default_precision = defaults.check.precision;
    job.check.precision = {.relative = default_precision.relative};
    bool says_relative = false;
    const JobKind kind = kind_of(table);
    file_.for_each_field(table, errors_, [&](const TomlField& field) {
      says_relative = says_relative || field.key == "relative";
      if (field.key == "name") entry.name = name_of(field);
      if (field.key == "name" || field.key == "kind") return;
      set_option(job, field, {"name", "kind"});
      if (kind == JobKind::Check ? non_check_keys.contains(field.key)
                                 : !keys_by_kind.at(kind).contains(field.key))
        reject(field.key_span, fmt::format("a job of this kind takes no '{}'", field.key),
               R"(the kinds are "check", which is the default, "verify", "argue" and "tesl")");
    });
    if (kind == JobKind::Check) inherit_precision(job.check.precision, default_precision, says_relative);
    select_options(entry, kind, job);
    entry.key_spans = std::move(job.key_spans);
    return entry;
  }

  /// A job's own stopping goal replaces the file's default goal.
  static void inherit_precision(PrecisionOptions& own, const PrecisionOptions& defaults, bool says_relative) {
    if (own.runs && !own.epsilon && !says_relative) own.relative = false;
    if (!own.epsilon && (!own.runs || own.relative)) own.epsilon = defaults.epsilon;
    if (!own.runs && (own.relative ? defaults.relative : !own.epsilon)) own.runs = defaults.runs;
  }

  static void select_options(JobEntry& entry, JobKind kind, const JobFields& job) {
    const CheckOptions& check = job.check;
    if (kind == JobKind::Argue) {
      if (job.argument.empty()) reject(entry.span, "this job has no argument", R"(add argument = "FILE")");
      entry.options =
          ArgueOptions{job.argument,     check.input.constants,   check.input.seed, check.precision.runs,
                       check.confidence, check.precision.epsilon, job.arithmetic,   job.budget};
    } else if (kind == JobKind::Tesl) {
      if (!job.tesl.file) reject(entry.span, "this job has no specification", R"(add spec = "FILE")");
      entry.options =
          TeslOptions{job.tesl.file, job.tesl.counted, job.tesl.steps, check.input.seed, job.budget.memory};
    } else if (check.input.model.empty()) {
      reject(entry.span, "this job has no model", R"(add model = "FILE")");
    } else if (kind == JobKind::Verify) {
      entry.options = VerifyOptions{check.input, job.assumptions, job.engine, job.arithmetic, job.budget};
    } else {
      entry.options = check;
    }
  }

  /// A job without a name is named after its main file.
  void assign_default_names(std::vector<JobEntry>& jobs) {
    using std::filesystem::path;
    for (JobEntry& job : jobs) {
      if (!job.name.empty()) continue;
      std::string stem = match(
          job.options, [](const ArgueOptions& argue) { return path(argue.file).stem().stem(); },
          [](const TeslOptions& tesl) { return path(tesl.file.value()).stem(); },
          [](const auto& options) { return path(options.input.model).stem(); });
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

}  // namespace assay::campaign
