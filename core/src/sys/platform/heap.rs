//! A hint for the allocator.

/// Asks for huge pages, for a process that is about to handle megabytes. Having those mapped 4 KB
/// at a time takes longer than reading them. If the system declines, only the time is lost.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the standard library has no word for this")]
pub fn prefer_huge_pages() {
    const PAGE: usize = 2 << 20;
    const ROOM: usize = 12 * PAGE;
    // Large blocks are to come from the heap, and the heap is to keep what is freed.
    for setting in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: both settings only choose where `malloc` finds memory.
        unsafe { libc::mallopt(setting, (ROOM + PAGE).try_into().unwrap_or_default()) };
    }
    let mut room = Vec::<u8>::with_capacity(ROOM);
    let gap = room.as_ptr().align_offset(PAGE);
    let pages = room.spare_capacity_mut()[gap..].as_mut_ptr();
    // SAFETY: the range lies within `room`, and this advice changes no content.
    unsafe { libc::madvise(pages.cast(), ROOM - PAGE, libc::MADV_HUGEPAGE) };
    // All but the gap goes back to the allocator, whose next blocks then start on a huge page.
    room.shrink_to(gap);
    std::mem::forget(room);
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prefer_huge_pages() {}
