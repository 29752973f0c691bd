package v1alpha1

import "sigs.k8s.io/json"

// A schema admits values that Go's types do not, such as a port of eleven digits. One such object
// would fail the list that holds every other, so these specs note the fault and decode as empty.

// UnmarshalJSON reports a spec that does not fit in Undecodable.
func (s *GrafanaAgentSpec) UnmarshalJSON(data []byte) error {
	type plain GrafanaAgentSpec
	if err := json.UnmarshalCaseSensitivePreserveInts(data, (*plain)(s)); err != nil {
		*s = GrafanaAgentSpec{Undecodable: undecodable(err)}
	}
	return nil
}

// UnmarshalJSON reports a spec that does not fit in Undecodable.
func (s *MetricsInstanceSpec) UnmarshalJSON(data []byte) error {
	type plain MetricsInstanceSpec
	if err := json.UnmarshalCaseSensitivePreserveInts(data, (*plain)(s)); err != nil {
		*s = MetricsInstanceSpec{Undecodable: undecodable(err)}
	}
	return nil
}

// UnmarshalJSON reports a spec that does not fit in Undecodable.
func (s *LogsInstanceSpec) UnmarshalJSON(data []byte) error {
	type plain LogsInstanceSpec
	if err := json.UnmarshalCaseSensitivePreserveInts(data, (*plain)(s)); err != nil {
		*s = LogsInstanceSpec{Undecodable: undecodable(err)}
	}
	return nil
}

// UnmarshalJSON reports a spec that does not fit in Undecodable.
func (s *IntegrationSpec) UnmarshalJSON(data []byte) error {
	type plain IntegrationSpec
	if err := json.UnmarshalCaseSensitivePreserveInts(data, (*plain)(s)); err != nil {
		*s = IntegrationSpec{Undecodable: undecodable(err)}
	}
	return nil
}

// UnmarshalJSON also reports unknown fields, as the schema lets them into some of these.
func (s *PodSettings) UnmarshalJSON(data []byte) error {
	type plain PodSettings
	unknown, err := json.UnmarshalStrict(data, (*plain)(s), json.DisallowUnknownFields)
	if err == nil && len(unknown) > 0 {
		err = unknown[0]
	}
	if err != nil {
		*s = PodSettings{Undecodable: err.Error()}
	}
	return nil
}

func undecodable(err error) string {
	return "spec: a value does not fit its field (" + err.Error() + "): correct it"
}
