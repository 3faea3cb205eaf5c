#include "storage/campaign_store.h"

#include <gmock/gmock.h>

#include <numeric>

#include "kernel/support/diagnostic.h"
#include "tests/support/scratch.h"

namespace assay::storage {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Storage : public testing::Test {
 protected:
  static Snapshot snapshot(std::uint64_t revision, std::uint64_t campaign = 7) {
    std::vector<double> many(5000);
    std::iota(many.begin(), many.end(), 0.5);
    return {
        campaign,
        revision,
        {{"note", "any"}},
        {{"a/b",
          {{"z", std::vector<std::int64_t>{-1, 2}}, {"texts", std::vector<std::string>{"", "caf\xC3\xA9"}}}},
         {"c", {{"many", many}}},
         {"d", {{"none", std::vector<std::uint8_t>{}}}}}};
  }

  static void snapshot(CampaignStore& store, std::uint64_t revision) {
    store.start_snapshot(snapshot(revision));
    ASSERT_TRUE(store.wait_for_snapshot(Seconds{100}));
  }

  /// As a killed campaign leaves them.
  void leave_files() const {
    CampaignStore store(path);
    snapshot(store, 1);
    store.append(Bytes(40, 1));
    store.append(Bytes(40, 2));
  }

  void expect_refusal(const char* reason) const {
    EXPECT_THAT([&] { load(path); }, ThrowsMessage<InputError>(HasSubstr(reason)));
  }

  test::Scratch scratch;
  std::filesystem::path path = scratch.path() / "r.h5";
};

TEST_F(Storage, TablesComeBackAsTheyWent) {
  CampaignStore(path).close(snapshot(1));
  EXPECT_FALSE(scratch.has("r.h5.journal"));
  std::vector<Table> tables = load(path)->snapshot.tables;
  for (const Table& table : snapshot(1).tables) {
    for (const Column& column : table.columns) {
      std::visit(
          [&]<class T>(const std::vector<T>& cells) {
            EXPECT_EQ(cells_of<T>(tables, table.name, column.name), cells);
          },
          column.cells);
    }
  }
}

TEST_F(Storage, AJournalCutAnywhereKeepsItsWholeEntries) {
  leave_files();
  const std::string journal = scratch.read("r.h5.journal");
  constexpr std::size_t entry_size = 24 + 40;
  const std::size_t first_entry = journal.size() - 2 * entry_size;
  for (std::size_t size = 0; size <= journal.size();
       size += size < 60 || size + 500 > first_entry ? 1 : 400) {
    scratch.write("r.h5.journal", journal.substr(0, size));
    ASSERT_EQ(load(path)->entries.size(), size < first_entry ? 0 : (size - first_entry) / entry_size) << size;
  }
  scratch.write("r.h5.journal", journal + std::string(100, '\0'));
  EXPECT_EQ(load(path)->entries, (std::vector{Bytes(40, 1), Bytes(40, 2)}));
}

TEST_F(Storage, DamageInTheSnapshotOfAJournalIsRefused) {
  leave_files();
  const std::string journal = scratch.read("r.h5.journal");
  for (const std::size_t at : {std::size_t{24}, journal.size() / 2}) {
    std::string damaged = journal;
    damaged[at] ^= 0x10;
    scratch.write("r.h5.journal", damaged);
    expect_refusal("r.h5.journal' is damaged");
  }
}

TEST_F(Storage, DamageInAnEntryCostsOnlyWhatFollows) {
  {
    CampaignStore store(path);
    snapshot(store, 1);
    for (std::uint8_t i = 0; i < 4; ++i) store.append(Bytes(40, i));
  }
  const std::string journal = scratch.read("r.h5.journal");
  for (std::size_t back = 1; back <= std::size_t{4} * 64; back += 5) {
    std::string damaged = journal;
    damaged[journal.size() - back] ^= 0x10;
    scratch.write("r.h5.journal", damaged);
    EXPECT_EQ(load(path)->entries.size(), 3 - (back - 1) / 64) << back;
    EXPECT_EQ(load(path)->is_journal_damaged, back > 64) << back;
  }
}

TEST_F(Storage, NoEntryIsMissingAtAnyMomentOfASnapshot) {
  CampaignStore store(path);
  snapshot(store, 1);
  std::vector<std::vector<Bytes>> since_revision(2);
  for (std::uint64_t revision = 2; revision < 8; ++revision) {
    store.start_snapshot(snapshot(revision));
    since_revision.emplace_back();
    for (bool is_done = false; !is_done;) {
      is_done = store.wait_for_snapshot({});
      const Bytes entry(since_revision[1].size() % 50 + 1, static_cast<std::uint8_t>(revision));
      store.append(entry);
      for (std::vector<Bytes>& entries : since_revision) entries.push_back(entry);
      // This reads the journal alone, because a reader may take any time between the two files.
      scratch.write("copy.h5.journal", scratch.read("r.h5.journal"));
      const StoredCampaign stored = load(scratch.path() / "copy.h5").value();
      ASSERT_EQ(stored.entries, since_revision.at(stored.snapshot.revision));
    }
  }
}

TEST_F(Storage, TheLockOfAHolderThatGivesNoSignOfLifeIsWaitedFor) {
  std::optional<PosixFile> dead = PosixFile::open(scratch.path() / "r.h5.journal");
  ASSERT_TRUE(dead->try_lock());
  const CampaignStore store(path, [&] { dead.reset(); });
  EXPECT_FALSE(dead);
}

TEST_F(Storage, AFlippedBitInAResultFileIsNoticedOrHarmless) {
  CampaignStore(path).close(snapshot(1));
  const std::string intact = scratch.read("r.h5");
  std::vector<Table> written = snapshot(1).tables;
  int refusals = 0;
  for (std::size_t at = 0; at < intact.size(); ++at) {
    std::string damaged = intact;
    damaged[at] ^= 0x04;
    scratch.write("r.h5", damaged);
    try {
      std::vector<Table> tables = load(path)->snapshot.tables;
      ASSERT_EQ(cells_of<double>(tables, "c", "many"), cells_of<double>(written, "c", "many")) << at;
      ASSERT_EQ(cells_of<std::int64_t>(tables, "a/b", "z"), cells_of<std::int64_t>(written, "a/b", "z"))
          << at;
    } catch (const InputError&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 100);
}

TEST_F(Storage, ForeignAndNewerFilesAreRefusedByName) {
  leave_files();
  std::string journal = scratch.read("r.h5.journal");
  journal[16] = 99;
  scratch.write("r.h5.journal", journal);
  expect_refusal("newer version");
  scratch.write("r.h5.journal", "Dear diary,");
  expect_refusal("is not a journal");
  std::filesystem::remove(scratch.path() / "r.h5.journal");
  scratch.write("r.h5", scratch.read("r.h5").substr(0, 1000));
  expect_refusal("r.h5' is damaged");
  scratch.write("r.h5", "name,value\n");
  expect_refusal("is not a result file");
}

TEST_F(Storage, AJournalCountsOnlyForItsOwnResultFile) {
  leave_files();
  const std::string journal = scratch.read("r.h5.journal");
  CampaignStore(path).close(snapshot(2));
  scratch.write("r.h5.journal", journal);
  EXPECT_EQ(load(path)->snapshot.revision, 2);
  CampaignStore(path).close(snapshot(1, 8));
  scratch.write("r.h5.journal", journal);
  expect_refusal("another campaign");
}

TEST_F(Storage, AStoreThatWasClosedJournalsAgainFromItsNextSnapshot) {
  CampaignStore store(path);
  store.close(snapshot(1));
  snapshot(store, 2);
  store.append(Bytes(40, 1));
  EXPECT_EQ(load(path)->entries, std::vector<Bytes>{Bytes(40, 1)});
}

TEST_F(Storage, AJournalIsEnoughByItself) {
  leave_files();
  std::filesystem::remove(path);
  EXPECT_EQ(load(path)->entries.size(), 2);
}

TEST_F(Storage, OnlyOneCampaignWritesAFileUnderAnyOfItsNames) {
  CampaignStore first(path);
  snapshot(first, 1);
  EXPECT_TRUE(is_being_written(path));
  std::filesystem::create_symlink(path, scratch.path() / "alias.h5");
  EXPECT_THAT([&] { const CampaignStore second(scratch.path() / "alias.h5"); },
              ThrowsMessage<InputError>(HasSubstr("another campaign is writing")));
}

TEST_F(Storage, ASnapshotCompactsTheJournal) {
  CampaignStore store(path);
  snapshot(store, 1);
  const std::size_t size = scratch.read("r.h5.journal").size();
  while (!store.needs_compaction()) store.append(Bytes(1000));
  EXPECT_LT(scratch.read("r.h5.journal").size(), size + 300'000);
  snapshot(store, 2);
  EXPECT_EQ(scratch.read("r.h5.journal").size(), size);
}

TEST_F(Storage, ADamagedNameInAWideTableIsRefused) {
  Snapshot wide = snapshot(1);
  // Past eight links, HDF5 keeps a group's names in a heap of their own.
  for (int i = 0; i < 60; ++i)
    wide.tables.back().columns.push_back({"column_" + std::to_string(i), std::vector<std::uint8_t>{}});
  CampaignStore(path).close(wide);
  const std::string intact = scratch.read("r.h5");
  for (int i = 0; i < 60; i += 7) {
    std::string damaged = intact;
    damaged.at(damaged.rfind("column_" + std::to_string(i))) ^= 0x01;
    scratch.write("r.h5", damaged);
    expect_refusal("r.h5' is damaged");
  }
}

TEST_F(Storage, NoAdviceLeadsToADamagedResultFile) {
  leave_files();
  std::string journal = scratch.read("r.h5.journal");
  journal[journal.size() / 2] ^= 0x10;
  scratch.write("r.h5.journal", journal);
  expect_refusal("go on from the result file");
  scratch.write("r.h5", scratch.read("r.h5").substr(0, 1000));
  expect_refusal("cannot be read either");
}

}  // namespace
}  // namespace assay::storage
