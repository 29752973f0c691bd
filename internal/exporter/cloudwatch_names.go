package exporter

import (
	"cmp"
	"regexp"
	"strings"
)

// awsNamespace returns the namespace of a discovery job's type. The exporter no longer takes aliases.
func awsNamespace(kind string) string { return cmp.Or(awsAliases[kind], kind) }

var awsAliases = map[string]string{
	"acm": "AWS/CertificateManager", "acm-pca": "AWS/ACMPrivateCA", "airflow": "AmazonMWAA", "alb": "AWS/ApplicationELB",
	"amp": "AWS/Prometheus", "aoss": "AWS/AOSS", "apigateway": "AWS/ApiGateway", "appstream": "AWS/AppStream",
	"appsync": "AWS/AppSync", "asg": "AWS/AutoScaling", "athena": "AWS/Athena", "backup": "AWS/Backup",
	"beanstalk": "AWS/ElasticBeanstalk", "billing": "AWS/Billing", "cassandra": "AWS/Cassandra", "clientvpn": "AWS/ClientVPN",
	"cloudfront": "AWS/CloudFront", "cognito-idp": "AWS/Cognito", "cwagent": "CWAgent", "dms": "AWS/DMS", "docdb": "AWS/DocDB",
	"dx": "AWS/DX", "dynamodb": "AWS/DynamoDB", "ebs": "AWS/EBS", "ec": "AWS/ElastiCache", "ec2": "AWS/EC2",
	"ec2Spot": "AWS/EC2Spot", "ecs-containerinsights": "ECS/ContainerInsights", "ecs-svc": "AWS/ECS", "efs": "AWS/EFS",
	"elb": "AWS/ELB", "emr": "AWS/ElasticMapReduce", "emr-serverless": "AWS/EMRServerless", "es": "AWS/ES",
	"firehose": "AWS/Firehose", "fsx": "AWS/FSx", "ga": "AWS/GlobalAccelerator", "gamelift": "AWS/GameLift", "glue": "Glue",
	"iot": "AWS/IoT", "kafka": "AWS/Kafka", "kafkaconnect": "AWS/KafkaConnect", "kinesis": "AWS/Kinesis",
	"kinesis-analytics": "AWS/KinesisAnalytics", "lambda": "AWS/Lambda", "mediaconnect": "AWS/MediaConnect",
	"mediaconvert": "AWS/MediaConvert", "medialive": "AWS/MediaLive", "mediatailor": "AWS/MediaTailor", "memorydb": "AWS/MemoryDB",
	"mq": "AWS/AmazonMQ", "mwaa": "AWS/MWAA", "neptune": "AWS/Neptune", "nfw": "AWS/NetworkFirewall", "ngw": "AWS/NATGateway",
	"nlb": "AWS/NetworkELB", "qldb": "AWS/QLDB", "rds": "AWS/RDS", "redshift": "AWS/Redshift", "route53": "AWS/Route53",
	"route53-resolver": "AWS/Route53Resolver", "s3": "AWS/S3", "sagemaker": "AWS/SageMaker",
	"sagemaker-endpoints": "/aws/sagemaker/Endpoints", "sagemaker-inf-rec": "/aws/sagemaker/InferenceRecommendationsJobs",
	"sagemaker-model-building-pipeline": "AWS/Sagemaker/ModelBuildingPipeline",
	"sagemaker-processing":              "/aws/sagemaker/ProcessingJobs", "sagemaker-training": "/aws/sagemaker/TrainingJobs",
	"sagemaker-transform": "/aws/sagemaker/TransformJobs", "ses": "AWS/SES", "sfn": "AWS/States", "shield": "AWS/DDoSProtection",
	"sns": "AWS/SNS", "sqs": "AWS/SQS", "storagegateway": "AWS/StorageGateway", "tgw": "AWS/TransitGateway",
	"trustedadvisor": "AWS/TrustedAdvisor", "usage": "AWS/Usage", "vpc-endpoint": "AWS/PrivateLinkEndpoints",
	"vpc-endpoint-service": "AWS/PrivateLinkServices", "vpn": "AWS/VPN", "wafv2": "AWS/WAFV2", "workspaces": "AWS/WorkSpaces",
}

var (
	awsWordBreak   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	awsPunctuation = regexp.MustCompile(`[ ,\t/\\.:=@<>()“-]`)
)

// awsWords spells a name of CloudWatch's as a part of a series' name.
func awsWords(name string) string {
	name = awsPunctuation.ReplaceAllString(awsWordBreak.ReplaceAllString(name, "${1}_$2"), "_")
	return strings.ToLower(strings.ReplaceAll(name, "%", "_percent"))
}

func awsSeries(service, rest string) string {
	if !strings.HasPrefix(service, "aws") {
		service = "aws_" + service
	}
	return service + "_" + rest
}

// awsNames returns what the exporter calls a metric, without its statistic, and what the Grafana
// Agent did. The latter began with the job's type as written. The former begins with the namespace,
// less a leading slash, and leaves out a word of it that the metric repeats.
func awsNames(written, namespace, metric string) (today, before string) {
	service, words := awsWords(strings.ToLower(strings.TrimPrefix(namespace, "/"))), awsWords(metric)
	rest := words
	for word := range strings.SplitSeq(service, "_") {
		if strings.HasPrefix(rest, word) {
			rest = words[len(word):]
		}
	}
	return awsSeries(service, strings.TrimPrefix(rest, "_")), awsSeries(awsWords(strings.ToLower(written)), words)
}
