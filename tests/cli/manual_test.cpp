// Follows each page as a reader would. docs/internals/development.md says how a page marks its blocks.
#include <fstream>
#include <regex>
#include <sstream>

#include "kernel/support/source.h"
#include "tests/support/program.h"

namespace assay::test {
namespace {

struct Block {
  std::string language, mark;
  std::vector<std::string> lines;
};

std::vector<std::string> pages() {
  std::vector<std::string> found{"README.md"};
  for (const std::filesystem::path& file :
       std::filesystem::recursive_directory_iterator(source_path("docs"))) {
    if (file.extension() == ".md") found.push_back(std::filesystem::relative(file, source_path("")));
  }
  return found;
}

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  std::ifstream text(source_path(page));
  std::size_t indent = std::string::npos;  // Of the open fence.
  for (std::string line; std::getline(text, line);) {
    const std::size_t fence = line.find("```");
    if (fence == std::string::npos) {
      if (indent != std::string::npos)
        blocks.back().lines.push_back(line.substr(std::min(indent, line.size())));
    } else if (std::exchange(indent, std::string::npos) == std::string::npos) {
      indent = fence;
      Block& block = blocks.emplace_back();
      std::istringstream(line.substr(fence + 3)) >> block.language >> block.mark;
    }
  }
  return blocks;
}

std::string squeezed(const std::string& text) {
  static const std::regex spaces(" +");
  return std::regex_replace(text, spaces, " ");
}

class Manual : public Program, public testing::WithParamInterface<std::string> {
 protected:
  Manual() {
    std::filesystem::create_directory_symlink(".", scratch.path() / "examples");
    std::filesystem::create_directory_symlink(std::filesystem::path(ASSAY_PROGRAM).parent_path(),
                                              scratch.path() / "build");
  }

  std::string run(const std::string& command) const {
    const Finished finished = shell(command);
    EXPECT_LE(finished.status, 1) << command << '\n' << finished.err;
    return squeezed(finished.out + finished.err);
  }

  void follow_session(const Block& block) const {
    std::string output;
    for (const std::string& line : block.lines) {
      if (line.starts_with("$ ")) {
        output = run(line.substr(2));
      } else {
        EXPECT_THAT(output, HasSubstr(squeezed(line.substr(0, line.find("…")))));
      }
    }
  }

  /// Of a command that needs a cluster or the reader's own files, the options at least must be right.
  void try_options(const std::string& line) const {
    static const std::regex command(R"(.*?(?:^|[ /])assay ([a-z]+ [^#|>]*).*)");
    std::smatch parts;
    if (!std::regex_match(line, parts, command)) return;
    EXPECT_THAT(shell("mkdir -p empty; cd empty; assay " + parts.str(1)).err, Not(HasSubstr("--help")))
        << line;
  }

  void follow(const Block& block) const {
    std::string text;
    for (const std::string& line : block.lines) text += line + '\n';
    if (block.mark == "elsewhere") {
      for (const std::string& line : block.lines) try_options(line);
    } else if (!block.mark.empty()) {
      written_[block.mark] += text;
      scratch.write(block.mark, written_[block.mark]);
    } else if (block.language == "console") {
      follow_session(block);
    } else if (block.language == "sh") {
      for (const std::string& line : block.lines) run(line);
    } else if (block.language == "python") {
      scratch.write("shown.py", text);
      const Finished finished = shell("/usr/bin/python3 shown.py");
      EXPECT_EQ(finished.status, 0) << finished.err;
      EXPECT_NE(finished.out, "");
    }
  }

 private:
  mutable std::map<std::string, std::string> written_;
};

TEST_P(Manual, ItsCommandsDoWhatItShowsAndItsLinksLeadSomewhere) {
  for (const Block& block : blocks_of(GetParam())) follow(block);

  static const std::regex link(R"(\]\(((?!https:)[^)# ]+)[^) ]*\))");
  const std::filesystem::path page = source_path(GetParam());
  const std::string text = read_source(page).text;
  for (std::sregex_iterator at(text.begin(), text.end(), link), end; at != end; ++at)
    EXPECT_TRUE(std::filesystem::exists(page.parent_path() / at->str(1))) << at->str(1);
}

INSTANTIATE_TEST_SUITE_P(, Manual, testing::ValuesIn(pages()), [](const auto& page) {
  return std::regex_replace(page.param, std::regex("[^a-zA-Z]"), "_");
});

}  // namespace
}  // namespace assay::test
