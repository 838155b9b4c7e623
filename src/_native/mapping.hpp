// Read-only file mappings that hold no descriptor and survive the truncation of their file (POSIX only).
//
// Touching a page that its file no longer has raises SIGBUS. For one of these mappings, the handler puts
// zeros in place of the whole mapping and lets the program go on. The owner sees that the last byte has
// changed, and discards what it computed. Any other SIGBUS goes to the handler that was there before.
#pragma once

#include <signal.h>
#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace sbsr {

// Regions are reused and never freed, so the handler can walk the list without a lock.
// All other callers hold the GIL.
struct Region {
    std::atomic<std::uintptr_t> start{0};  // 0 while it is unused.
    std::atomic<std::size_t> size{0};
    Region* next = nullptr;
    Region* next_unused = nullptr;
};

inline std::atomic<Region*> regions{nullptr};
inline Region* unused_regions = nullptr;
inline struct sigaction earlier_action;

inline void on_bus_error(int number, siginfo_t* info, void* context) {
    const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    for (Region* region = regions; region; region = region->next) {
        const std::uintptr_t start = region->start;
        const std::size_t size = region->size;
        if (start && address - start < size) {
            const int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANON;
            if (mmap(reinterpret_cast<void*>(start), size, PROT_READ, flags, -1, 0) != MAP_FAILED) return;
        }
    }
    if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
        sigaction(number, &earlier_action, nullptr);
        raise(number);
    } else if (earlier_action.sa_flags & SA_SIGINFO) {
        earlier_action.sa_sigaction(number, info, context);
    } else {
        earlier_action.sa_handler(number);
    }
}

// Null, with errno set, if the system refuses.
inline Region* map_file(int descriptor, std::size_t size) {
    if (!regions) {
        struct sigaction action = {};
        action.sa_sigaction = on_bus_error;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK;
        sigemptyset(&action.sa_mask);
        sigaction(SIGBUS, &action, &earlier_action);
    }
    if (!unused_regions) {
        unused_regions = new Region;
        unused_regions->next = regions;
        regions = unused_regions;
    }
    void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED) return nullptr;
    Region* region = unused_regions;
    unused_regions = region->next_unused;
    region->size = size;
    region->start = reinterpret_cast<std::uintptr_t>(start);
    return region;
}

inline const char* content_of(const Region* region) {
    return reinterpret_cast<const char*>(region->start.load());
}

inline char last_byte(const Region* region) {
    return static_cast<const volatile char*>(content_of(region))[region->size - 1];
}

inline void unmap_file(Region* region) {
    munmap(reinterpret_cast<void*>(region->start.exchange(0)), region->size);
    region->next_unused = unused_regions;
    unused_regions = region;
}

}  // namespace sbsr
