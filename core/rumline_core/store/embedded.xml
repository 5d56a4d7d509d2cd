<!-- The embedded engine's defaults suit a machine of its own. These keep it beside a collector. -->
<clickhouse>
    <mark_cache_size>33554432</mark_cache_size>
    <index_mark_cache_size>8388608</index_mark_cache_size>
    <primary_index_cache_size>16777216</primary_index_cache_size>
    <statistics_cache_size>8388608</statistics_cache_size>
    <columns_cache_size>0</columns_cache_size>
    <query_condition_cache_size>0</query_condition_cache_size>
    <compiled_expression_cache_size>8388608</compiled_expression_cache_size>
    <merges_mutations_memory_usage_soft_limit>268435456</merges_mutations_memory_usage_soft_limit>
    <!-- Looking at the memory in use twenty times a second is much of what an idle engine costs. -->
    <memory_worker_period_ms>1000</memory_worker_period_ms>
    <!-- Merged parts hold memory until they are cleared, which could otherwise wait for five minutes. -->
    <merge_tree>
        <max_cleanup_delay_period>30</max_cleanup_delay_period>
        <!-- However many parts are broken, the rest is served, and Rumline says what is lost. -->
        <max_suspicious_broken_parts>1000000</max_suspicious_broken_parts>
        <max_suspicious_broken_parts_bytes>1000000000000000</max_suspicious_broken_parts_bytes>
    </merge_tree>
</clickhouse>
