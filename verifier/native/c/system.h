/* The little that differs between operating systems: a lock to wait on, and large blocks of zeros. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "model.h"

#ifdef _WIN32
#define NOGDI
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef struct {
    SRWLOCK lock;
    CONDITION_VARIABLE change;
} Lock;

static inline void lock_open(Lock *guard) { *guard = (Lock){SRWLOCK_INIT, CONDITION_VARIABLE_INIT}; }
static inline void lock(Lock *guard) { AcquireSRWLockExclusive(&guard->lock); }
static inline void unlock(Lock *guard) { ReleaseSRWLockExclusive(&guard->lock); }
static inline void await(Lock *guard) { SleepConditionVariableSRW(&guard->change, &guard->lock, INFINITE, 0); }
static inline void wake(Lock *guard) { WakeAllConditionVariable(&guard->change); }

static inline void *reserve(size_t bytes) {
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}
static inline void release(void *block, size_t bytes) {
    (void)bytes, (void)(block && VirtualFree(block, 0, MEM_RELEASE));
}
static inline void take_pages(void *start, size_t bytes) { (void)start, (void)bytes; }
#else
#include <pthread.h>
#include <sys/mman.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t change;
} Lock;

static inline void lock_open(Lock *guard) { *guard = (Lock){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}; }
static inline void lock(Lock *guard) { pthread_mutex_lock(&guard->lock); }
static inline void unlock(Lock *guard) { pthread_mutex_unlock(&guard->lock); }
static inline void await(Lock *guard) { pthread_cond_wait(&guard->change, &guard->lock); }
static inline void wake(Lock *guard) { pthread_cond_broadcast(&guard->change); }

/* Pages take memory only once they are written. Huge ones make scattered reads much faster. */
static inline void *reserve(size_t bytes) {
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (block == MAP_FAILED) return NULL;
#ifdef MADV_HUGEPAGE
    madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

static inline void release(void *block, size_t bytes) { (void)(block && munmap(block, bytes)); }

/* Has the system clear some reserved pages now, and not when they are first written. Their content stays. */
static inline void take_pages(void *start, size_t bytes) {
#ifdef MADV_POPULATE_WRITE
    madvise(start, bytes, MADV_POPULATE_WRITE);
#endif
    (void)start, (void)bytes;
}
#endif

#endif
