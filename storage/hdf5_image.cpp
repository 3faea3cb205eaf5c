#include "storage/hdf5_image.h"

#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <optional>
#include <string_view>

#include "kernel/support/match.h"
#include "storage/format_errors.h"

// Each table becomes an HDF5 *group*, which is like a folder, and each column becomes a *dataset*, which is
// an array. Single values, such as the seed, become *attributes* of the file. HDF5 takes its options as
// *property lists*, which the H5P functions create and fill in. An *image* is the bytes of a whole file in
// memory.

namespace assay::storage {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 20U;
constexpr std::size_t metadata_cache_bytes = std::size_t{1} << 19U;

/// Not every build of HDF5 is safe for threads, and all images are opened under one name.
std::mutex hdf5_mutex;

struct Hdf5Error : InternalError {
  Hdf5Error() : InternalError("a call to HDF5 failed") {}
};

template <class Status>
Status checked(Status status) {
  if (status < 0) throw Hdf5Error();
  return status;
}

/// Owns an HDF5 identifier of any kind.
class Hdf5Handle {
 public:
  explicit Hdf5Handle(hid_t id) : id_(checked(id)) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(other.release()) {}
  ~Hdf5Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

hid_t type_of(std::uint8_t) { return H5T_NATIVE_UINT8; }
hid_t type_of(std::int64_t) { return H5T_NATIVE_INT64; }
hid_t type_of(std::uint64_t) { return H5T_NATIVE_UINT64; }
hid_t type_of(double) { return H5T_NATIVE_DOUBLE; }

Hdf5Handle text_type(std::size_t size) {
  Hdf5Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, size));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Hdf5Handle in_memory_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access, 512, false));
  // The cache counts an object by its size in the file, but needs 20 times as much memory for it. Each object
  // is visited only once or twice in a row, so a small cache is enough.
  H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  checked(H5Pget_mdc_config(access, &cache));
  cache.initial_size = cache.min_size = cache.max_size = metadata_cache_bytes;
  checked(H5Pset_mdc_config(access, &cache));
  return access;
}

/// The library first tries to open the name on disk, so this is a path that cannot exist.
constexpr const char* dummy_file_name = "/dev/null/image";

// Writing.

/// Makes the library build the file in our own buffer. The usual way, H5Fget_file_image, returns a superblock
/// (the file's header) with a wrong checksum.
void use_image_buffer(Bytes& image, hid_t access) {
  H5FD_file_image_callbacks_t callbacks{.udata = &image};
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t, void* buffer) -> void* {
    static_cast<Bytes*>(buffer)->resize(size);
    return static_cast<Bytes*>(buffer)->data();
  };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) { return herr_t{0}; };
  callbacks.udata_copy = [](void* buffer) { return buffer; };
  callbacks.udata_free = [](void*) { return herr_t{0}; };
  checked(H5Pset_file_image_callbacks(access, &callbacks));
}

void write_attribute(hid_t file, const Snapshot::Attribute& attribute) {
  const auto write = [&](hid_t type, const void* value) {
    const Hdf5Handle made(H5Acreate2(file, attribute.first.c_str(), type, Hdf5Handle(H5Screate(H5S_SCALAR)),
                                     H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(made, type, value));
  };
  match(
      attribute.second, [&](auto number) { write(type_of(number), &number); },
      [&](const std::string& text) {
        const char* start = text.c_str();
        write(text_type(H5T_VARIABLE), static_cast<const void*>(&start));
      });
}

void write_dataset(hid_t group, const std::string& name, hid_t type, hsize_t rows, const void* cells) {
  const Hdf5Handle layout(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_obj_track_times(layout, false));
  const std::size_t cell_bytes = H5Tget_size(type);
  if (rows * cell_bytes <= 1024) {
    checked(H5Pset_layout(layout, H5D_COMPACT));  // Stored in the object header, whose checksum covers it.
  } else {
    const hsize_t chunk = std::clamp<hsize_t>(chunk_bytes / cell_bytes, 1, rows);
    checked(H5Pset_chunk(layout, 1, &chunk));
    // If a job's encoded state is this long, it mostly holds the explored states of a TESL job, which are
    // compressed already.
    constexpr hsize_t max_deflated_bytes = 16 << 20U;
    if (name != "state" || rows <= max_deflated_bytes) checked(H5Pset_deflate(layout, 1));
    checked(H5Pset_fletcher32(layout));
  }
  const Hdf5Handle dataset(H5Dcreate2(group, name.c_str(), type,
                                      Hdf5Handle(H5Screate_simple(1, &rows, nullptr)), H5P_DEFAULT, layout,
                                      H5P_DEFAULT));
  if (rows > 0) checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells));
}

void write_column(hid_t group, const Column& column) {
  match(
      column.cells,
      [&]<class T>(const std::vector<T>& cells) {
        write_dataset(group, column.name, type_of(T{}), cells.size(), cells.data());
      },
      [&](const std::vector<std::string>& texts) {
        // Strings are padded to one length, because HDF5 can neither compress nor checksum variable-length
        // strings.
        std::size_t width = 1;
        for (const std::string& text : texts) width = std::max(width, text.size() + 1);
        std::vector<char> cells(width * texts.size());
        for (std::size_t row = 0; row < texts.size(); ++row)
          std::ranges::copy(texts[row], &cells[row * width]);
        write_dataset(group, column.name, text_type(width), texts.size(), cells.data());
      });
}

void write_table(hid_t file, const Table& table) {
  const Hdf5Handle links(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_create_intermediate_group(links, 1));
  const Hdf5Handle ordered(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_link_creation_order(ordered, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  const Hdf5Handle group(H5Gcreate2(file, table.name.c_str(), links, ordered, H5P_DEFAULT));
  for (const Column& column : table.columns) write_column(group, column);
}

// Reading.

std::optional<std::uint64_t> read_attribute(hid_t file, const char* name) {
  if (checked(H5Aexists(file, name)) == 0) return std::nullopt;
  const Hdf5Handle attribute(H5Aopen(file, name, H5P_DEFAULT));
  std::uint64_t value = 0;
  if (H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute))) != 1) return std::nullopt;
  if (H5Aread(attribute, type_of(value), &value) < 0) return std::nullopt;
  return value;
}

template <class T>
std::vector<T> read_cells(hid_t dataset, hid_t type, std::size_t count) {
  std::vector<T> cells(count);
  if (count > 0) checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells.data()));
  return cells;
}

/// Returns nullopt for a data type that assay does not write. The user must have added such a dataset.
std::optional<Column> read_column(hid_t dataset, const std::string& name) {
  const Hdf5Handle type(H5Dget_type(dataset));
  const auto rows =
      static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(Hdf5Handle(H5Dget_space(dataset)))));
  std::optional<Column> column;
  const auto read_as = [&]<class T>(T example) {
    if (H5Tequal(type, type_of(example)) > 0) column = {name, read_cells<T>(dataset, type, rows)};
  };
  read_as(std::uint8_t{});
  read_as(std::int64_t{});
  read_as(std::uint64_t{});
  read_as(double{});
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0) return column;

  const std::size_t width = H5Tget_size(type);
  const std::vector<char> cells = read_cells<char>(dataset, type, rows * width);
  std::vector<std::string> texts;
  texts.reserve(rows);
  for (std::size_t at = 0; at < cells.size(); at += width)
    texts.emplace_back(&cells[at], strnlen(&cells[at], width));
  return Column{name, std::move(texts)};
}

std::vector<Table> read_tables(hid_t file) {
  std::vector<std::string> paths;
  const auto collect_path = [](hid_t, const char* path, const H5L_info_t* link, void* found) {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(found)->emplace_back(path);
    return herr_t{0};
  };
  // This works around a bug in HDF5 1.10. To iterate in order, it fills a table of links, and if a checksum
  // fails meanwhile, it frees entries that it has not filled. An unordered pass needs no such table and
  // verifies the same checksums, so it runs first.
  const auto ignore_link = [](hid_t, const char*, const H5L_info_t*, void*) { return herr_t{0}; };
  checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, ignore_link, nullptr));
  checked(H5Lvisit(file, H5_INDEX_CRT_ORDER, H5_ITER_INC, collect_path, &paths));

  std::vector<Table> tables;
  for (const std::string& path : paths) {
    const Hdf5Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
    const std::size_t slash = path.rfind('/');
    if (H5Iget_type(object) != H5I_DATASET || slash == std::string::npos) continue;
    if (tables.empty() || tables.back().name != path.substr(0, slash))
      tables.push_back({path.substr(0, slash)});
    if (auto column = read_column(object, path.substr(slash + 1)))
      tables.back().columns.push_back(std::move(*column));
  }
  return tables;
}

}  // namespace

Bytes to_hdf5_image(const Snapshot& snapshot) {
  const std::scoped_lock lock(hdf5_mutex);
  Bytes image;
  const Hdf5Handle access = in_memory_access();
  use_image_buffer(image, access);
  // This is the oldest format in which the index of a dataset's chunks has a checksum too.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  Hdf5Handle file(H5Fcreate(dummy_file_name, H5F_ACC_TRUNC, H5P_DEFAULT, access));
  write_attribute(file, {"format", "assay results"});
  write_attribute(file, {"format_version", snapshot.format});
  write_attribute(file, {"campaign", snapshot.campaign});
  write_attribute(file, {"revision", snapshot.revision});
  for (const Snapshot::Attribute& attribute : snapshot.attributes) write_attribute(file, attribute);
  for (const Table& table : snapshot.tables) write_table(file, table);

  checked(H5Fclose(file.release()));
  return image;
}

bool has_hdf5_signature(ByteView start) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1A\n";
  return start.size() >= signature.size() &&
         std::memcmp(start.data(), signature.data(), signature.size()) == 0;
}

Snapshot from_hdf5_image(ByteView image, const std::string& name) try {
  const std::scoped_lock lock(hdf5_mutex);
  const Hdf5Handle access = in_memory_access();
  // The library copies the image, so the cast is safe.
  checked(H5Pset_file_image(access, const_cast<std::uint8_t*>(image.data()), image.size()));
  const Hdf5Handle file(H5Fopen(dummy_file_name, H5F_ACC_RDONLY, access));
  const std::optional<std::uint64_t> version = read_attribute(file, "format_version");
  const std::optional<std::uint64_t> campaign = read_attribute(file, "campaign");
  if (!version || !campaign) reject_wrong_file_type(name, "result file");
  reject_if_newer(name, *version);
  return {.campaign = *campaign,
          .revision = read_attribute(file, "revision").value_or(0),
          .tables = read_tables(file),
          .format = *version};
} catch (const Hdf5Error&) {
  reject_damaged(name);
}

}  // namespace assay::storage
