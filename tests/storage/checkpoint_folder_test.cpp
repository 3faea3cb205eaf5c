#include "storage/checkpoint_folder.h"

#include <gmock/gmock.h>

#include <fstream>
#include <future>

#include "tests/support/scratch.h"

namespace assay::test {
namespace {

using testing::ElementsAre;

class CheckpointFolder : public testing::Test {
 protected:
  /// Returns what the store has to say when the records are written.
  std::string write(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      WordBuffer record;
      record.put_text(text);
      store.append("unit", "file", std::move(record));
    }
    store.commit("unit", "file", KeptWork{"kept"});
    return said.get_future().get();
  }
  std::vector<std::string> read() const {
    std::vector<std::string> texts;
    const auto reader = store.read("unit", "file");
    while (const std::optional<WordBuffer> record = reader->next_record())
      texts.emplace_back(WordReader(record->words()).get_text());
    return texts;
  }

  Scratch scratch;
  std::filesystem::path result_file = scratch.path() / "night.h5",
                        folder = storage::checkpoint_folder_of(result_file);
  std::promise<std::string> said;
  storage::CheckpointFolder store{{[this](const KeptWork& kept) { said.set_value(kept.name); },
                                   [this](const std::string& error) { said.set_value(error); }}};
};

TEST_F(CheckpointFolder, EndsAFileAtItsFirstDamagedRecord) {
  EXPECT_FALSE(store.is_due(Seconds{100}));
  store.open(folder);
  EXPECT_TRUE(store.is_due(Seconds{100}));
  ASSERT_EQ(write({"one", "two", "three"}), "kept");
  EXPECT_THAT(store.files_of("unit"), ElementsAre("file"));
  EXPECT_THAT(read(), ElementsAre("one", "two", "three"));

  const std::filesystem::path file = std::filesystem::directory_iterator(folder)->path() / "file";
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_THAT(read(), ElementsAre("one", "two"));
  std::fstream(file, std::ios::in | std::ios::out).seekp(-40, std::ios::end).put('!');
  EXPECT_THAT(read(), ElementsAre("one"));
}

TEST_F(CheckpointFolder, SaysOnceThatItCannotWrite) {
  store.open(scratch.path() / "not on this node" / "night.h5.checkpoints");
  EXPECT_THAT(write({"one", "two"}), testing::HasSubstr("cannot write"));
  EXPECT_FALSE(store.is_due(Seconds{100}));
}

TEST_F(CheckpointFolder, IsRemovedWithoutTheUsersFiles) {
  store.open(folder);
  write({"one"});
  std::ofstream(folder / "notes.txt") << "mine";
  storage::remove_checkpoints(result_file);
  EXPECT_THAT(store.files_of("unit"), testing::IsEmpty());
  ASSERT_TRUE(std::filesystem::remove(folder / "notes.txt"));
  storage::remove_checkpoints(result_file);
  EXPECT_FALSE(std::filesystem::exists(folder));
}

}  // namespace
}  // namespace assay::test
