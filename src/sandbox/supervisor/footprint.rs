//! Keeping the supervisor small. The kernel starts a program's peak memory at its parent's, so the
//! supervisor's size is the least that any program can be reported to use.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Write;

const RESET_PEAK: &[u8] = b"5";
const STRIP: u64 = 32 * 1024;

pub struct Footprint(Option<File>);

impl Footprint {
    /// Opens the file that resets the peak. Call it while /proc is still writable.
    pub fn prepare() -> Self {
        Self(File::create("/proc/self/clear_refs").ok())
    }

    /// Releases the pages of code that the setup loaded, and resets the peak memory.
    pub fn shrink(self) {
        // SAFETY: the callback has the signature that is asked for, and ignores its last argument.
        unsafe { libc::dl_iterate_phdr(Some(release_read_only), std::ptr::null_mut()) };
        if let Some(mut file) = self.0 {
            let _ = file.write_all(RESET_PEAK);
        }
    }
}

extern "C" fn release_read_only(
    object: *mut libc::dl_phdr_info,
    _: usize,
    _: *mut c_void,
) -> c_int {
    // SAFETY: the loader passes a valid description of an object, with this many headers. A loaded
    // segment that was never writable is the same as its file, from which it is read again on use;
    // only pages that lie wholly inside one are released.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as u64;
        for header in std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into()) {
            let start = (*object).dlpi_addr + header.p_vaddr;
            let first = start.next_multiple_of(page);
            let end = (start + header.p_filesz) / page * page;
            if header.p_type != libc::PT_LOAD || header.p_flags & libc::PF_W != 0 || first >= end {
                continue;
            }
            libc::madvise(
                first as *mut c_void,
                (end - first) as usize,
                libc::MADV_DONTNEED,
            );
            // One touch can bring megabytes back, but never past the end of a mapping. Advice that
            // differs from strip to strip makes each strip a mapping of its own.
            let strip = STRIP.max(page);
            for start in (first..end).step_by(2 * strip as usize) {
                libc::madvise(
                    start as *mut c_void,
                    strip.min(end - start) as usize,
                    libc::MADV_RANDOM,
                );
            }
        }
    }
    0
}
