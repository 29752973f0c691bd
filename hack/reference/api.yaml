# The settings of crd-ref-docs.
processor:
  ignoreTypes: ["List$"]
  ignoreFields: ["TypeMeta$"]
render:
  kubernetesVersion: "1.34"
  knownTypes:
    - {name: Authorization, package: &prometheus github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.Authorization"}
    - {name: BasicAuth, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.BasicAuth"}
    - {name: ByteSize, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.ByteSize"}
    - {name: Duration, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.Duration"}
    - {name: EmbeddedObjectMetadata, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.EmbeddedObjectMetadata"}
    - {name: NamespaceSelector, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.NamespaceSelector"}
    - {name: OAuth2, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.OAuth2"}
    - {name: RelabelConfig, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.RelabelConfig"}
    - {name: SafeAuthorization, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.SafeAuthorization"}
    - {name: SafeTLSConfig, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.SafeTLSConfig"}
    - {name: ScrapeClass, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.ScrapeClass"}
    - {name: StorageSpec, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.StorageSpec"}
    - {name: TLSConfig, package: *prometheus, link: "https://prometheus-operator.dev/docs/api-reference/api/#monitoring.coreos.com/v1.TLSConfig"}
