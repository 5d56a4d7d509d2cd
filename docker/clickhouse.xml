<!-- The image's own logs have no limit, and would in time take more of the volume than the events. -->
<clickhouse>
    <logger>
        <level>warning</level>
        <size>50M</size>
        <count>3</count>
    </logger>
    <query_log><ttl>event_date + INTERVAL 3 DAY</ttl></query_log>
    <error_log><ttl>event_date + INTERVAL 3 DAY</ttl></error_log>
    <asynchronous_metric_log remove="1"/>
    <background_schedule_pool_log remove="1"/>
    <latency_log remove="1"/>
    <metric_log remove="1"/>
    <opentelemetry_span_log remove="1"/>
    <part_log remove="1"/>
    <processors_profile_log remove="1"/>
    <query_metric_log remove="1"/>
    <query_thread_log remove="1"/>
    <query_views_log remove="1"/>
    <text_log remove="1"/>
    <trace_log remove="1"/>
</clickhouse>
