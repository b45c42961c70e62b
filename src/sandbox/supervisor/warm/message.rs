//! A message to a warm interpreter: system calls to make, their data, and some texts.
//!
//! The interpreter reads each message into one buffer, whose address it has announced. So a call can
//! point into its own message, and the steps that confine a run are all written here in Rust.
//!
//! ```text
//! number of calls | offset of the texts | result | calls, 6 words each | data | texts, each ended by NUL
//! ```

use std::ffi::c_long;
use std::io::{self, IoSlice};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};

use crate::sandbox::protocol::MAX_FILES;
use crate::sandbox::supervisor::seccomp::Password;

const WORD_BYTES: usize = size_of::<u64>();
const HEADER_WORDS: usize = 3;
const CALL_WORDS: usize = 6;
const MAX_CALLS: usize = 8;

pub struct WarmMessage {
    /// Where the message will be in the interpreter's memory.
    address: u64,
    password: Password,
    calls: usize,
    bytes: Vec<u8>,
}

impl WarmMessage {
    pub fn new(address: u64, password: Password) -> Self {
        Self {
            address,
            password,
            calls: 0,
            bytes: vec![0; (HEADER_WORDS + MAX_CALLS * CALL_WORDS) * WORD_BYTES],
        }
    }

    /// The address of the word in which a call can leave a result for the interpreter.
    pub fn result_address(&self) -> u64 {
        self.address + 2 * WORD_BYTES as u64
    }

    /// Adds words for a call to point to, and returns their address.
    pub fn data(&mut self, words: impl IntoIterator<Item = u64>) -> u64 {
        let address = self.address + self.bytes.len() as u64;
        self.bytes
            .extend(words.into_iter().flat_map(u64::to_ne_bytes));
        address
    }

    /// Adds a call with up to four arguments. The fifth is the password.
    pub fn call(&mut self, number: c_long, arguments: &[u64]) {
        assert!(self.calls < MAX_CALLS);
        let start = HEADER_WORDS + self.calls * CALL_WORDS;
        self.set_word(start, number as u64);
        for (index, &argument) in (start + 1..).zip(arguments) {
            self.set_word(index, argument);
        }
        self.set_word(start + CALL_WORDS - 1, self.password.0);
        self.calls += 1;
    }

    fn set_word(&mut self, index: usize, value: u64) {
        self.bytes[index * WORD_BYTES..][..WORD_BYTES].copy_from_slice(&value.to_ne_bytes());
    }

    pub fn send<'a>(
        mut self,
        socket: BorrowedFd,
        texts: impl IntoIterator<Item = &'a [u8]>,
        files: &[RawFd],
    ) -> io::Result<()> {
        self.set_word(0, self.calls as u64);
        self.set_word(1, self.bytes.len() as u64);
        for text in texts {
            if text.contains(&0) {
                return Err(io::ErrorKind::InvalidInput.into());
            }
            self.bytes.extend(text);
            self.bytes.push(0);
        }
        send_with_password(socket, &self.bytes, files, self.password)
    }
}

/// A `sendmsg` that passes the seccomp filter.
fn send_with_password(
    socket: BorrowedFd,
    bytes: &[u8],
    files: &[RawFd],
    password: Password,
) -> io::Result<()> {
    #[repr(C)]
    struct Rights {
        header: libc::cmsghdr,
        files: [RawFd; 2 * MAX_FILES],
    }
    let mut packet = IoSlice::new(bytes);
    // SAFETY: both structures are plain numbers and pointers, for which zero is valid. `IoSlice` has
    // the layout of `iovec`, and all that the header points to outlives the call, which only reads.
    let sent = unsafe {
        let mut rights: Rights = std::mem::zeroed();
        rights.files[..files.len()].copy_from_slice(files);
        rights.header.cmsg_level = libc::SOL_SOCKET;
        rights.header.cmsg_type = libc::SCM_RIGHTS;
        rights.header.cmsg_len = libc::CMSG_LEN(size_of_val(files) as u32) as _;
        let mut header: libc::msghdr = std::mem::zeroed();
        header.msg_iov = (&raw mut packet).cast();
        header.msg_iovlen = 1;
        if !files.is_empty() {
            header.msg_controllen = rights.header.cmsg_len;
            header.msg_control = (&raw mut rights).cast();
        }
        libc::syscall(
            libc::SYS_sendmsg,
            socket.as_raw_fd(),
            &raw const header,
            libc::MSG_NOSIGNAL,
            0_usize,
            password.0,
        )
    };
    match sent {
        0.. => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
