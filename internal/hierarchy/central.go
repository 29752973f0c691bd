package hierarchy

// BehalfLabel marks a ServiceMonitor that is kept in a central namespace on behalf of the one that
// the label names. It is selected where it lies, and in all else counts as that namespace's.
const BehalfLabel = "gleaner.dev/on-behalf-of"

// ForeignSelection is the part of an instance that is rejected when it may select only at home.
const ForeignSelection = "its selection in other namespaces"
