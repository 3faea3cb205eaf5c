#include "kernel/front/requirements/imports.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/base/diagnostic.h"
#include "kernel/front/requirements/grammar.h"
#include "kernel/syntax/token_cursor.h"

namespace assay::requirements {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_imports = 1000;

class Importer {
 public:
  explicit Importer(const FileReader& read_file) : read_file_(read_file) {}

  std::vector<Source> read(const Source& model) && {
    follow(model);
    errors_.throw_if_any();
    return std::move(found_);
  }

 private:
  struct Open {
    fs::path identity;
    std::string name;
  };

  static fs::path identity_of(const fs::path& path) {
    std::error_code ignored;  // Any error is reported when the file is read.
    return fs::weakly_canonical(path, ignored);
  }

  void follow(const Source& source) {
    open_.push_back({identity_of(source.name), source.name});
    errors_.attempt([&] {
      for (syntax::TokenCursor cursor(whole(source), grammar()); !cursor.at_end();) {
        if (cursor.take().text() != "import" || !cursor.sees(syntax::Token::Kind::Quoted)) continue;
        errors_.attempt([&] { import(cursor.expect_quoted("a file")); });
      }
    });
    open_.pop_back();
  }

  void import(const Span& named) {
    std::string written(named.text());
    std::ranges::replace(written, '\\', '/');
    const fs::path path = fs::path(named.source->name).parent_path() / written;
    const fs::path identity = identity_of(path);
    if (auto open = std::ranges::find(open_, identity, &Open::identity); open != open_.end()) {
      std::string cycle;
      for (; open != open_.end(); ++open) cycle += open->name + " imports ";
      reject(named, fmt::format("an import cycle: {}{}", cycle, path.string()));
    }
    if (!seen_.insert(identity).second) return;
    if (seen_.size() > max_imports)
      reject(named, fmt::format("a model may import at most {} files", max_imports));
    Source source;
    try {
      source = read_file_(path);
    } catch (const InputError& error) {
      if (error.diagnostics().front().span.source) throw;
      reject(named, error.diagnostics().front().message, error.diagnostics().front().hint);
    }
    follow(source);
    found_.push_back(std::move(source));
  }

  const FileReader& read_file_;
  std::vector<Open> open_;
  std::set<fs::path> seen_;
  std::vector<Source> found_;
  Diagnostics errors_;
};

}  // namespace

std::vector<Source> read_imports(const Source& model, const FileReader& read_file) {
  return Importer(read_file).read(model);
}

}  // namespace assay::requirements
