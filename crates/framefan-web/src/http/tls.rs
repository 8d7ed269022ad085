//! HTTPS, from a certificate and its key.

use crate::base::invalid;
use framefan::Result;
use std::{path::PathBuf, sync::Arc};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

#[allow(deprecated, reason = "it lacks only post-quantum ciphers, and the cluster has it already")]
pub(super) fn acceptor((certificate, key): &(PathBuf, PathBuf)) -> Result<TlsAcceptor> {
    let fail =
        |path: &PathBuf, what, cause| invalid(format!("cannot read {what} in PEM from {}: {cause}", path.display()));
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain.map_err(|cause| fail(certificate, "a certificate", cause))?;
    let secret = PrivateKeyDer::from_pem_file(key).map_err(|cause| fail(key, "a key", cause))?;
    let builder =
        ServerConfig::builder_with_provider(Arc::new(ring::default_provider())).with_safe_default_protocol_versions();
    let config = builder.and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
    let mismatch = |cause| invalid(format!("cannot use {} with {}: {cause}", certificate.display(), key.display()));
    config.map(|config| Arc::new(config).into()).map_err(mismatch)
}
