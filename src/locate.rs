//! From a URI to a file: relative paths, nsURIs and `platform:` URIs.
