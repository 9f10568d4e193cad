//! All that a run asked of its device, as a file: a line with the version, a line of JSON, and the data.

use serde::{Deserialize, Serialize};

use crate::driver::{Buffer, Launch, Span};
use crate::error::{Error, Result, refuse};
use crate::kernel::{Element, Kernel};

const FIRST_LINE: &str = "egret recording 1\n";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Recording {
    pub kernels: Vec<Kernel>,
    pub steps: Vec<Step>,
    /// What was uploaded and downloaded, if that is kept.
    #[serde(skip)]
    data: Option<Vec<u8>>,
}

/// Buffers are numbered in the order of their allocation. `data` is an offset into the recording's.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Step {
    Allocate { bytes: u64 },
    Free { buffer: Buffer },
    Upload { to: Span, data: Option<usize> },
    Download { from: Span, element: Element, data: Option<usize> },
    Copy { to: Span, from: Span },
    Fill { to: Span, word: u32 },
    Launch(Launch),
}

impl Recording {
    pub fn with_data() -> Self {
        Self { data: Some(Vec::new()), ..Self::default() }
    }

    pub fn has_data(&self) -> bool {
        self.data.is_some()
    }

    pub fn keep(&mut self, bytes: &[u8]) -> Option<usize> {
        let data = self.data.as_mut()?;
        data.extend_from_slice(bytes);
        Some(data.len() - bytes.len())
    }

    /// What went into or came out of `span`.
    pub fn kept(&self, offset: Option<usize>, span: Span) -> Result<&[u8]> {
        let bytes = || self.data.as_ref()?.get(offset?..)?.get(..span.bytes as usize);
        bytes().ok_or_else(|| Error::new("the recording lacks some of its data; is it cut short?"))
    }

    pub fn write(&self) -> Vec<u8> {
        let steps = serde_json::to_vec(self).expect("a recording has no maps");
        [FIRST_LINE.as_bytes(), &steps, b"\n", self.data.as_deref().unwrap_or_default()].concat()
    }

    pub fn read(file: &[u8]) -> Result<Self> {
        let Some(rest) = file.strip_prefix(FIRST_LINE.as_bytes()) else {
            refuse!("this is no recording, or one of another version");
        };
        let mut parts = rest.splitn(2, |&byte| byte == b'\n');
        let recording = serde_json::from_slice(parts.next().unwrap_or_default())
            .map_err(|error| Error::new(format!("the recording is damaged: {error}")))?;
        Ok(Self { data: parts.next().map(<[u8]>::to_vec), ..recording })
    }
}
