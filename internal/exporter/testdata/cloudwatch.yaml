sts_region: eu-west-1
fips_disabled: true
debug: true
decoupled_scraping: {enabled: true, scrape_interval: 10m}
discovery:
  exported_tags: {alb: [team]}
  jobs:
    - type: alb
      regions: [eu-west-1]
      roles: [{role_arn: "arn:aws:iam::1:role/read", external_id: hunter2}]
      custom_tags: [{key: stage, value: "true"}]
      search_tags: [{key: team, value: ^shop$}]
      dimension_name_requirements: [LoadBalancer]
      nil_to_zero: false
      metrics:
        - {name: HTTPCode_ELB_5XX_Count, statistics: [Sum, p99.9], period: 1m, length: 5m, nil_to_zero: true}
        - {name: RequestCount, statistics: [Sum]}
static:
  - name: brokers
    namespace: AWS/Kafka
    regions: [us-east-1]
    roles: [{role_arn: "arn:aws:iam::2:role/read", external_id: hunter2}]
    custom_tags: [{key: stage, value: test}]
    dimensions: [{name: Broker ID, value: "1"}]
    nil_to_zero: false
    metrics:
      - {name: KafkaDataLogsDiskUsed, statistics: [Maximum], period: 2m, length: 4m, nil_to_zero: true}
      - {name: CpuUser, statistics: [Average], period: 2m}
