#include "cli/campaign_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/syntax/toml_file.h"

namespace assay::cli {
namespace {

using syntax::Field;

/// Of a kind that cannot use them all.
const std::map<JobKind, std::set<std::string>> keys_by_kind{
    {JobKind::Verify,
     {"model", "properties", "property", "select", "const", "assume", "engine", "arithmetic", "memory",
      "depth"}},
    {JobKind::Argue,
     {"argument", "const", "seed", "confidence", "epsilon", "runs", "arithmetic", "memory", "depth"}},
    {JobKind::Tesl, {"spec", "count", "steps", "seed", "memory"}}};
const std::set<std::string> keys_not_of_checks{"argument", "assume", "engine", "arithmetic", "memory",
                                               "depth",    "spec",   "count",  "steps"};

class Reader {
 public:
  explicit Reader(const Source& source)
      : file_(source), folder_(std::filesystem::path(source.name).parent_path()) {}

  CampaignFile read() {
    JobEntry defaults;
    const toml::array* jobs = nullptr;
    file_.for_each_field(file_.root(), errors_, [&](const Field& field) {
      if (field.key == "job" && field.value.is_array_of_tables()) {
        jobs = field.value.as_array();
      } else if (field.key == "job") {
        reject(field.key_span, "each job begins with [[job]], in double brackets");
      } else {
        set(defaults, field, {"job"});
      }
    });
    CampaignFile file{std::exchange(defaults.options.subject.seed, {}),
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
    name_the_rest(file.jobs);
    return file;
  }

 private:
  static Typed typed_of(const Field& field) {
    return {field.key, field.value.is_string() ? field.text() : std::string(field.value_span.text()),
            field.value_span};
  }

  std::vector<Typed> all_typed(const Field& field) const {
    std::vector<Typed> values;
    std::ranges::transform(file_.items_of(field), std::back_inserter(values), typed_of);
    return values;
  }

  std::string path_of(const Field& field) const { return (folder_ / field.text()).string(); }

  void set_model(SubjectOptions& subject, const Field& field) const {
    const std::vector<Field> files = file_.items_of(field);
    if (files.empty()) reject(field.value_span, "model needs a file");
    subject.model = path_of(files.front());
    subject.parts.clear();
    for (const Field& part : std::span(files).subspan(1)) subject.parts.push_back(path_of(part));
  }

  void set(JobEntry& job, const Field& field, const Words& other_keys) const {
    if (field.key == "const") job.constants = field.key_span;
    if (field.key == "property") job.properties = field.key_span;
    CheckOptions& options = job.options;
    SubjectOptions& subject = options.subject;
    const std::map<std::string, std::function<void()>> setters{
        {"model", [&] { set_model(subject, field); }},
        {"properties", [&] { subject.property_file = path_of(field); }},
        {"property", [&] { subject.properties = file_.texts_of(field); }},
        {"select", [&] { subject.names = file_.texts_of(field); }},
        {"const", [&] { subject.constants = file_.constants_of(field); }},
        {"seed", [&] { subject.seed = typed_of(field); }},
        {"max_steps", [&] { subject.max_steps = typed_of(field); }},
        {"horizon", [&] { subject.horizon = typed_of(field); }},
        {"epsilon", [&] { options.precision.epsilon = typed_of(field); }},
        {"runs", [&] { options.precision.runs = typed_of(field); }},
        {"relative", [&] { options.precision.relative = field.flag(); }},
        {"confidence", [&] { options.confidence = typed_of(field); }},
        {"family_wise", [&] { options.family_wise = field.flag(); }},
        {"method", [&] { options.method = typed_of(field); }},
        {"reward_bound", [&] { options.reward_bound = typed_of(field); }},
        {"keep_verdicts", [&] { options.keep_verdicts = field.flag(); }},
        {"lanes", [&] { options.lanes = typed_of(field); }},
        {"indifference", [&] { options.indifference = typed_of(field); }},
        {"distribution", [&] { options.distribution = field.flag(); }},
        {"quantile", [&] { options.quantiles = all_typed(field); }},
        {"rare", [&] { options.rare = field.flag(); }},
        {"importance", [&] { options.importance = field.text(); }},
        {"scheduler", [&] { subject.scheduler = typed_of(field); }},
        {"length", [&] { options.length = typed_of(field); }},
        {"effort", [&] { options.effort = typed_of(field); }},
        {"argument", [&] { job.argument = path_of(field); }},
        {"assume", [&] { job.assumptions = file_.texts_of(field); }},
        {"engine", [&] { job.engine = typed_of(field); }},
        {"arithmetic", [&] { job.arithmetic = typed_of(field); }},
        {"memory", [&] { job.budget.memory = typed_of(field); }},
        {"depth", [&] { job.budget.depth = typed_of(field); }},
        {"spec", [&] { job.tesl.file = path_of(field); }},
        {"count", [&] { job.tesl.counted = file_.texts_of(field); }},
        {"steps", [&] { job.tesl.steps = typed_of(field); }},
    };
    if (const auto setter = setters.find(field.key); setter != setters.end()) {
      setter->second();
      return;
    }
    Words known = keys_of(setters);
    known.insert(known.end(), other_keys.begin(), other_keys.end());
    reject_key(field, known);
  }

  /// Names become HDF5 groups and words of commands.
  static bool fits_a_name(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c >= 0x80;
  }

  std::string name_of(const Field& field) {
    const std::string name = field.text();
    if (name.empty() || name.size() > 200 || name[0] == '.' || name[0] == '-' ||
        !std::ranges::all_of(name, fits_a_name)) {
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
    for (const Field& field : file_.fields_of(job)) {
      if (field.key == "argument") kind = JobKind::Argue;
      if (field.key == "spec") kind = JobKind::Tesl;
      if (field.key != "kind") continue;
      if (const auto known = kinds.find(lower_case(field.text())); known != kinds.end()) return known->second;
      reject(field.value_span, fmt::format("jobs of the kind '{}' are not supported", field.text()),
             "the kinds are 'check', 'verify', 'argue' and 'tesl'");
    }
    return kind;
  }

  JobEntry read_job(const toml::table& table, const JobEntry& defaults) {
    JobEntry job = defaults;
    job.where = file_.span_of(table.source());
    const PrecisionOptions& usual = defaults.options.precision;
    job.options.precision = {.relative = usual.relative};
    bool says_relative = false;
    job.kind = kind_of(table);
    file_.for_each_field(table, errors_, [&](const Field& field) {
      says_relative = says_relative || field.key == "relative";
      if (field.key == "name") job.name = name_of(field);
      if (field.key == "name" || field.key == "kind") return;
      set(job, field, {"name", "kind"});
      if (job.kind == JobKind::Check ? keys_not_of_checks.contains(field.key)
                                     : !keys_by_kind.at(job.kind).contains(field.key))
        reject(field.key_span, fmt::format("a job of this kind takes no '{}'", field.key),
               R"(the kinds are "check", which is the default, "verify", "argue" and "tesl")");
    });
    if (job.kind == JobKind::Argue) {
      if (job.argument.empty()) reject(job.where, "this job has no argument", R"(add argument = "FILE")");
      return job;
    }
    if (job.kind == JobKind::Tesl) {
      if (!job.tesl.file) reject(job.where, "this job has no specification", R"(add spec = "FILE")");
      return job;
    }
    // A job's own way of stopping replaces the default one.
    PrecisionOptions& own = job.options.precision;
    if (own.runs && !own.epsilon && !says_relative) own.relative = false;
    if (!own.epsilon && (!own.runs || own.relative)) own.epsilon = usual.epsilon;
    if (!own.runs && (own.relative ? usual.relative : !own.epsilon)) own.runs = usual.runs;
    if (job.options.subject.model.empty())
      reject(job.where, "this job has no model", R"(add model = "FILE")");
    return job;
  }

  /// After their models.
  void name_the_rest(std::vector<JobEntry>& jobs) {
    for (JobEntry& job : jobs) {
      if (!job.name.empty()) continue;
      std::string stem = job.kind == JobKind::Argue ? std::filesystem::path(job.argument).stem().stem()
                                                    : std::filesystem::path(job.options.subject.model).stem();
      if (job.kind == JobKind::Tesl) stem = std::filesystem::path(*job.tesl.file).stem();
      std::ranges::replace_if(
          stem, [](char c) { return c == '.' || !fits_a_name(static_cast<unsigned char>(c)); }, '_');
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

CampaignFile read_campaign_file(const Source& source) { return Reader(source).read(); }

}  // namespace assay::cli
