#include "kernel/tesl/compression.h"

#include <zstd.h>

#include <memory>

#include "kernel/support/errors.h"

namespace assay::tesl {

// Creating a Zstandard context takes longer than compressing a short input, so each thread keeps its own.

std::string compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string compressed(ZSTD_compressBound(bytes.size()), 0);
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), compressed.data(), compressed.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  compressed.resize(size);
  return compressed;
}

std::string decompress(std::string_view compressed) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const std::uint64_t size = ZSTD_getFrameContentSize(compressed.data(), compressed.size());
  ensure(size <= compressed.size() * ZSTD_BLOCKSIZE_MAX, "a stored level is damaged");
  std::string bytes(size, 0);
  ensure(ZSTD_decompressDCtx(context.get(), bytes.data(), size, compressed.data(), compressed.size()) == size,
         "a stored level is damaged");
  return bytes;
}

}  // namespace assay::tesl
