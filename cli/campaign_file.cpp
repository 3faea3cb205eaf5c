#include "cli/campaign_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"
#include "kernel/base/text.h"

namespace assay::cli {
namespace {

/// A key and its value.
struct Field {
  std::string key;  ///< In lower case, with underscores.
  Span key_span;
  const toml::node& value;
  Span value_span;
};

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path)
      : text_(whole(read_source(path))), folder_(path.parent_path()) {
    const std::string_view text = text_.text();
    for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
      line_starts_.push_back(at + 1);
  }

  CampaignFile read() {
    const toml::table root = parse();
    JobEntry defaults;
    const toml::array* jobs = nullptr;
    for_each_field(root, [&](const Field& field) {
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
      reject(fmt::format("'{}' has no job", text_.source->name), "each begins with [[job]]");
    }
    if (jobs->size() > max_jobs)
      reject(fmt::format("'{}' has more than the limit of {} jobs", text_.source->name, max_jobs));
    for (const toml::node& job : *jobs)
      errors_.attempt([&] { file.jobs.push_back(read_job(*job.as_table(), defaults)); });
    errors_.throw_if_any();
    name_the_rest(file.jobs);
    return file;
  }

 private:
  toml::table parse() const try { return toml::parse(text_.text()); } catch (const toml::parse_error& error) {
    reject(span_of(error.source()), std::string(error.description()));
  }

  /// toml++ counts lines and characters from 1.
  std::size_t offset_of(toml::source_position position) const {
    const std::string_view text = text_.text();
    std::size_t at = line_starts_[std::clamp<std::size_t>(position.line, 1, line_starts_.size()) - 1];
    for (std::size_t column = 1; column < position.column && at < text.size(); ++column) {
      do ++at;
      while (at < text.size() && continues_character(text[at]));
    }
    return at;
  }

  Span span_of(const toml::source_region& region) const {
    return {text_.source, offset_of(region.begin), std::max(offset_of(region.begin), offset_of(region.end))};
  }

  /// In the order in which they were written.
  std::vector<std::pair<const toml::key*, const toml::node*>> entries_of(const toml::table& table) const {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : table) entries.emplace_back(&key, &value);
    std::ranges::sort(entries, {}, [&](const auto& entry) { return offset_of(entry.first->source().begin); });
    return entries;
  }

  void for_each_field(const toml::table& table, const std::function<void(const Field&)>& take) {
    std::set<std::string> seen;
    for (const auto& [key, value] : entries_of(table)) {
      Field field{lower_case(std::string(key->str())), span_of(key->source()), *value,
                  span_of(value->source())};
      std::ranges::replace(field.key, '-', '_');
      errors_.attempt([&] {
        if (!seen.insert(field.key).second)
          reject(field.key_span, fmt::format("'{}' is given twice, in two spellings", field.key));
        take(field);
      });
    }
  }

  static std::string text_of(const Field& field) {
    if (!field.value.is_string()) reject(field.value_span, fmt::format("{} needs text in quotes", field.key));
    return *field.value.value<std::string>();
  }

  static bool flag_of(const Field& field) {
    if (!field.value.is_boolean()) reject(field.value_span, fmt::format("{} needs true or false", field.key));
    return *field.value.value<bool>();
  }

  static Typed typed_of(const Field& field) {
    return {field.key, field.value.is_string() ? text_of(field) : std::string(field.value_span.text()),
            field.value_span};
  }

  Words texts_of(const Field& field) const {
    if (!field.value.is_array()) return {text_of(field)};
    Words texts;
    for (const toml::node& item : *field.value.as_array())
      texts.push_back(text_of({field.key, field.key_span, item, span_of(item.source())}));
    return texts;
  }

  Words constants_of(const Field& field) const {
    if (!field.value.is_table()) return texts_of(field);
    Words settings;
    for (const auto& [key, value] : entries_of(*field.value.as_table())) {
      if (value->is_array())
        reject(span_of(value->source()), "a constant takes one value or a range, such as \"5:5:20\"",
               "for other values, add a job");
      std::string text = typed_of({field.key, field.key_span, *value, span_of(value->source())}).text;
      if (value->is_number()) std::erase(text, '_');
      settings.push_back(fmt::format("{}={}", key->str(), text));
    }
    return settings;
  }

  std::string path_of(const Field& field) const { return (folder_ / text_of(field)).string(); }

  void set(JobEntry& job, const Field& field, const Words& other_keys) const {
    if (field.key == "const") job.constants = field.key_span;
    if (field.key == "property") job.properties = field.key_span;
    CheckOptions& options = job.options;
    SubjectOptions& subject = options.subject;
    const std::map<std::string, std::function<void()>> setters{
        {"model", [&] { subject.model = path_of(field); }},
        {"properties", [&] { subject.property_file = path_of(field); }},
        {"property", [&] { subject.properties = texts_of(field); }},
        {"select", [&] { subject.names = texts_of(field); }},
        {"const", [&] { subject.constants = constants_of(field); }},
        {"seed", [&] { subject.seed = typed_of(field); }},
        {"max_steps", [&] { subject.max_steps = typed_of(field); }},
        {"horizon", [&] { subject.horizon = typed_of(field); }},
        {"epsilon", [&] { options.precision.epsilon = typed_of(field); }},
        {"runs", [&] { options.precision.runs = typed_of(field); }},
        {"relative", [&] { options.precision.relative = flag_of(field); }},
        {"confidence", [&] { options.confidence = typed_of(field); }},
        {"family_wise", [&] { options.family_wise = flag_of(field); }},
        {"method", [&] { options.method = typed_of(field); }},
        {"reward_bound", [&] { options.reward_bound = typed_of(field); }},
        {"keep_verdicts", [&] { options.keep_verdicts = flag_of(field); }},
        {"lanes", [&] { options.lanes = typed_of(field); }},
    };
    if (const auto setter = setters.find(field.key); setter != setters.end()) {
      setter->second();
      return;
    }
    Words known = keys_of(setters);
    known.insert(known.end(), other_keys.begin(), other_keys.end());
    const std::string near = did_you_mean(field.key, known);
    reject(field.key_span, fmt::format("unknown key '{}'", field.key),
           near.empty() ? fmt::format("the keys here are {}", fmt::join(known, ", ")) : near);
  }

  /// Names become HDF5 groups and words of commands.
  static bool fits_a_name(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c >= 0x80;
  }

  std::string name_of(const Field& field) {
    const std::string name = text_of(field);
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

  JobEntry read_job(const toml::table& table, const JobEntry& defaults) {
    JobEntry job = defaults;
    job.where = span_of(table.source());
    const PrecisionOptions& usual = defaults.options.precision;
    job.options.precision = {.relative = usual.relative};
    bool says_relative = false;
    for_each_field(table, [&](const Field& field) {
      says_relative = says_relative || field.key == "relative";
      if (field.key == "name") {
        job.name = name_of(field);
      } else if (field.key != "kind") {
        set(job, field, {"name", "kind"});
      } else if (lower_case(text_of(field)) != "check") {
        reject(field.value_span, fmt::format("jobs of the kind '{}' are not supported", text_of(field)),
               "the only kind is 'check'");
      }
    });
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
      std::string stem = std::filesystem::path(job.options.subject.model).stem().string();
      std::ranges::replace_if(
          stem, [](char c) { return c == '.' || !fits_a_name(static_cast<unsigned char>(c)); }, '_');
      job.name = stem;
      for (int copy = 2; job.name.empty() || !names_.insert(job.name).second; ++copy)
        job.name = fmt::format("{}-{}", stem, copy);
    }
  }

  Span text_;
  std::filesystem::path folder_;
  std::vector<std::size_t> line_starts_{0};
  std::set<std::string> names_;
  Diagnostics errors_;
};

}  // namespace

CampaignFile read_campaign_file(const std::filesystem::path& path) { return Reader(path).read(); }

}  // namespace assay::cli
