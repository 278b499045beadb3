//! `--p2p`, in a build with WebRTC and in one without.

#[cfg(not(feature = "webrtc"))]
pub(super) use self::absent::{Args, QUIET_LOG, connect};
#[cfg(feature = "webrtc")]
pub(super) use self::present::{Args, QUIET_LOG, connect};

type Connected = Result<Box<dyn retick_p2p::Network>, String>;

#[cfg(feature = "webrtc")]
mod present {
    use retick_connection::Name;
    use retick_p2p::webrtc::WebRtcNetwork;
    pub(crate) use retick_p2p::webrtc::{Args, QUIET_LOG};

    pub(crate) fn connect(args: &Args, url: &str, room: &Name) -> super::Connected {
        let options = args.options(url, room).map_err(|error| error.to_string())?;
        Ok(Box::new(WebRtcNetwork::connect(options)))
    }
}

#[cfg(not(feature = "webrtc"))]
mod absent {
    use retick_connection::Name;

    pub(crate) const QUIET_LOG: &str = "";

    #[derive(clap::Args)]
    #[group(skip)]
    pub(crate) struct Args {
        /// Play over WebRTC. Only in a build with retick-check's feature `webrtc`, which this is not
        #[arg(long, value_name = "URL", help_heading = "Peer to peer")]
        p2p: Option<String>,
    }

    impl Args {
        pub(crate) fn url(&self) -> Option<&str> {
            self.p2p.as_deref()
        }
    }

    pub(crate) fn connect(_: &Args, _: &str, _: &Name) -> super::Connected {
        Err("this build has no WebRTC: build it with retick-check's feature `webrtc` (`--features webrtc`), or use --peer".to_owned())
    }
}
