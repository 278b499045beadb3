//! The settings for browsers and the WebSocket.

use std::path::{Path, PathBuf};

use retick_transport::{Address, Origins};

use crate::web::WebOptions;

/// Where `scripts/build-web` writes.
const DEFAULT_FOLDER: &str = "web";

#[derive(Clone, Debug, Default)]
pub(in crate::cli) struct WebSettings {
    pub(in crate::cli) bind: Option<Address>,
    pub(in crate::cli) folder: Option<PathBuf>,
    pub(in crate::cli) is_behind_proxy: bool,
    pub(in crate::cli) certificate: Option<PathBuf>,
    pub(super) certificate_key: Option<PathBuf>,
    /// None is any.
    pub(super) origins: Vec<String>,
}

impl WebSettings {
    /// Finds the default folder, and returns what the operator should hear.
    pub(in crate::cli) fn settle(&mut self) -> Result<Option<String>, &'static str> {
        if self.certificate.is_none() && self.certificate_key.is_some() {
            return Err("`certificate_key` is given without `certificate`");
        }
        if self.bind.is_none() {
            return Ok(self
                .folder
                .as_ref()
                .map(|_| "`web_dir` is not served without `web`".into()));
        }
        if self.folder.is_none() && Path::new(DEFAULT_FOLDER).join("index.html").is_file() {
            self.folder = Some(DEFAULT_FOLDER.into());
        }
        let pageless =
            self.folder.as_ref().filter(|it| it.is_dir() && !it.join("index.html").is_file());
        Ok(pageless.map(|folder| format!("the folder {} has no index.html", folder.display())))
    }

    pub(super) fn options(&self, secrets: Vec<PathBuf>) -> WebOptions {
        let key = self.certificate_key.clone().or(self.certificate.clone());
        WebOptions {
            bind: self.bind.clone(),
            folder: self.folder.clone(),
            certificate: self.certificate.clone().zip(key),
            origins: match &self.origins[..] {
                [] => Origins::any(),
                listed => Origins::only(listed).expect("they were checked when they were set"),
            },
            is_behind_proxy: self.is_behind_proxy,
            secrets,
        }
    }
}
